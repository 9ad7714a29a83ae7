package io.github.cudamaven.core.audit;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.DynamicTables;
import io.github.cudamaven.core.binary.Evidence;
import io.github.cudamaven.core.jni.NativeMethod;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules that need nothing but the bytes, so that they hold for anyone's jar. {@code where}
 * starts each message.
 */
public record BinaryRules(String where, List<Binary> binaries, Findings findings) {
  public void checkLabel(Label label) {
    for (Binary binary : binaries) {
      DynamicTables tables = binary.tables();
      if (label.platform() != null
          && tables.format() != DynamicTables.Format.DEVICE_CODE
          && !label.platform().equals(tables.platform())) {
        report(
            Rule.PLATFORM,
            binary,
            "is for %s, but %s says %s. Build it for that platform, or correct the label.",
            Objects.toString(tables.platform(), "an unknown machine type"),
            label.text(),
            label.platform());
      }
      Integer claimed = label.cudaMajor();
      if (claimed != null && majors(binary).anyMatch(major -> major != claimed)) {
        report(
            Rule.CUDA_VERSION,
            binary,
            "shows %s, but %s says %s. Build it again, or correct the label.",
            signs(binary),
            label.text(),
            claimed == Variant.CPU ? "no CUDA" : "CUDA " + claimed);
      }
    }
  }

  /**
   * {@code toolkit} is the release that made them, if that is known. {@code available} names
   * libraries that are shipped or declared.
   */
  public void check(@Nullable Version toolkit, Collection<String> available) {
    Set<String> present = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    present.addAll(available);
    present.addAll(findings.policy().provided());
    for (Binary binary : binaries) {
      present.addAll(List.of(binary.fileName(), Objects.toString(binary.tables().soname(), "")));
    }
    for (Binary binary : binaries) {
      checkVersion(binary, toolkit);
      checkNeeds(binary, present);
      checkSearchPaths(binary);
      checkGlibc(binary);
    }
    List<Binary> known =
        binaries.stream().filter(binary -> !binary.possibleReleases().isEmpty()).toList();
    for (Binary binary : known) {
      Binary first = known.get(0);
      if (toolkit == null
          && Collections.disjoint(binary.possibleReleases(), first.possibleReleases())) {
        report(
            Rule.CUDA_VERSION,
            binary,
            "shows %s, but %s shows %s. Build all of one jar with one toolkit.",
            signs(binary),
            first.name(),
            signs(first));
      }
    }
  }

  private void checkVersion(Binary binary, @Nullable Version toolkit) {
    if ((!binary.evidence().isEmpty() && binary.possibleReleases().isEmpty())
        || majors(binary).distinct().count() > 1) {
      report(
          Rule.CUDA_VERSION,
          binary,
          "mixes CUDA versions: %s. Rebuild every object and static library in it with one"
              + " toolkit.",
          signs(binary));
    } else if (toolkit != null
        && (majors(binary).anyMatch(major -> major != toolkit.major())
            || (!binary.evidence().isEmpty()
                && !binary.possibleReleases().contains(toolkit.release())))) {
      report(
          Rule.CUDA_VERSION,
          binary,
          "shows %s, but the toolkit is %s. Rebuild it with that toolkit, and remove what"
              + " points at the other.",
          signs(binary),
          toolkit);
    }
  }

  private static IntStream majors(Binary binary) {
    return IntStream.concat(
        binary.evidence().stream().mapToInt(evidence -> evidence.releases().get(0).major()),
        binary.sharedRuntimeMajor().stream());
  }

  private static String signs(Binary binary) {
    return Stream.concat(
            binary.evidence().stream().map(Evidence::toString),
            binary.sharedRuntimeMajor().stream()
                .mapToObj(major -> "the shared runtime of CUDA " + major))
        .collect(joining(", "));
  }

  private void checkNeeds(Binary binary, Set<String> present) {
    for (String need : binary.tables().needs()) {
      String name = need.startsWith("@") ? need.substring(need.lastIndexOf('/') + 1) : need;
      boolean nvidia =
          CudaLibraries.isDriver(name)
              || CudaLibraries.isToolkit(name)
              || CudaLibraries.isAddOn(name);
      if (!nvidia
          && !SystemLibraries.has(name)
          && !present.contains(name)
          && !present.contains(CudaLibraries.stem(name))) {
        report(
            Rule.DEPENDENCY,
            binary,
            "needs %s, which is neither in the jar nor on every system. Ship it with %s, link"
                + " it statically, or declare it in %s.",
            need,
            Option.BUNDLED_LIBRARIES,
            Option.PROVIDED_LIBRARIES);
      }
    }
  }

  private void checkSearchPaths(Binary binary) {
    for (String path : binary.tables().searchPaths()) {
      if (path.startsWith("/") || path.matches("(.*/)?stubs/*")) {
        report(
            Rule.BUILD_PATH,
            binary,
            "searches %s at run time (RPATH or RUNPATH), %s. Remove the -rpath option, or start"
                + " it with $ORIGIN.",
            path,
            path.contains("stubs")
                ? "whose stub libraries do nothing"
                : "a folder of the machine that built it");
      }
    }
  }

  private void checkGlibc(Binary binary) {
    Version glibc = findings.policy().maxGlibc();
    if (glibc == null) {
      return;
    }
    for (Map.Entry<String, Version> limit : SystemLibraries.limits(glibc).entrySet()) {
      Version needed = binary.tables().newest(limit.getKey());
      if (needed != null && needed.isAfter(limit.getValue())) {
        report(
            Rule.GLIBC,
            binary,
            "needs %s_%s, but a system with glibc %s (%s) has %s at most. Build with %s, which"
                + " brings an old sysroot, or on an older system.",
            limit.getKey(),
            needed,
            glibc,
            Option.MAX_GLIBC.element(),
            limit.getValue(),
            Option.PROVISION.flag());
      }
    }
  }

  public void checkArchitectures(Binary binary, List<Architecture> expected) {
    List<Architecture> absent =
        expected.stream()
            .filter(architecture -> !binary.architectures().contains(architecture))
            .toList();
    if (!absent.isEmpty()) {
      report(
          Rule.ARCHITECTURES,
          binary,
          "lacks %s, which was asked for; it has %s. Remove what overrides %s, such as a CMake"
              + " target's CUDA_ARCHITECTURES.",
          Text.join(absent),
          binary.architectures().isEmpty() ? "no device code" : Text.join(binary.architectures()),
          Option.ARCHITECTURES.element());
    }
  }

  /** Any of the libraries may implement a method. */
  public void checkJni(List<NativeMethod> methods) {
    Set<String> exports =
        binaries.stream()
            .flatMap(binary -> binary.tables().exports().stream())
            .collect(Collectors.toSet());
    if (binaries.stream()
        .allMatch(binary -> binary.tables().format() == DynamicTables.Format.DEVICE_CODE)) {
      return;
    }
    for (NativeMethod method : methods) {
      if (!method.isExportedBy(exports)) {
        String message =
            where
                + method
                + " has no export. Write this, with extern \"C\" or after including its generated"
                + " header:\n"
                + "  extern \"C\" "
                + method.declaration();
        if (exports.contains("JNI_OnLoad")) {
          findings.warning(Rule.JNI_MISSING, message + "\n  unless JNI_OnLoad registers it.");
        } else {
          findings.error(Rule.JNI_MISSING, message);
        }
      }
    }
  }

  @FormatMethod
  private void report(Rule rule, Binary binary, String format, Object... values) {
    findings.error(rule, "%s%s %s", where, binary.name(), String.format(format, values));
  }
}
