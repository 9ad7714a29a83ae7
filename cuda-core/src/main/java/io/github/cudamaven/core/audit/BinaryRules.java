package io.github.cudamaven.core.audit;

import static java.util.stream.Collectors.joining;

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
            "is for "
                + Objects.toString(tables.platform(), "an unknown machine type")
                + ", but "
                + label.text()
                + " says "
                + label.platform()
                + ". Build it for that platform, or correct the label.");
      }
      Integer claimed = label.cudaMajor();
      if (claimed != null && majors(binary).anyMatch(major -> major != claimed)) {
        report(
            Rule.CUDA_VERSION,
            binary,
            "shows "
                + signs(binary)
                + ", but "
                + label.text()
                + " says "
                + (claimed == Variant.CPU ? "no CUDA" : "CUDA " + claimed)
                + ". Build it again, or correct the label.");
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
    binaries.forEach(
        binary ->
            present.addAll(
                List.of(binary.fileName(), Objects.toString(binary.tables().soname(), ""))));
    for (Binary binary : binaries) {
      checkVersion(binary, toolkit);
      checkNeeds(binary, present);
      checkSearchPaths(binary);
      checkGlibc(binary);
    }
    List<Binary> known =
        binaries.stream().filter(binary -> !binary.possibleReleases().isEmpty()).toList();
    if (toolkit == null && !known.isEmpty()) {
      known.stream()
          .filter(
              binary ->
                  Collections.disjoint(binary.possibleReleases(), known.get(0).possibleReleases()))
          .forEach(
              binary ->
                  report(
                      Rule.CUDA_VERSION,
                      binary,
                      "shows "
                          + signs(binary)
                          + ", but "
                          + known.get(0).name()
                          + " shows "
                          + signs(known.get(0))
                          + ". Build all of one jar with one toolkit."));
    }
  }

  private void checkVersion(Binary binary, @Nullable Version toolkit) {
    if ((!binary.evidence().isEmpty() && binary.possibleReleases().isEmpty())
        || majors(binary).distinct().count() > 1) {
      report(
          Rule.CUDA_VERSION,
          binary,
          "mixes CUDA versions: "
              + signs(binary)
              + ". Rebuild every object and static library in it with one toolkit.");
    } else if (toolkit != null
        && (majors(binary).anyMatch(major -> major != toolkit.major())
            || (!binary.evidence().isEmpty()
                && !binary.possibleReleases().contains(toolkit.release())))) {
      report(
          Rule.CUDA_VERSION,
          binary,
          "shows "
              + signs(binary)
              + ", but the toolkit is "
              + toolkit
              + ". Rebuild it with that toolkit, and remove what points at the other.");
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
            "needs "
                + need
                + ", which is neither in the jar nor on every system. Ship it with"
                + " <bundledLibraries>, link it statically, or declare it in <providedLibraries>.");
      }
    }
  }

  private void checkSearchPaths(Binary binary) {
    for (String path : binary.tables().searchPaths()) {
      if (path.startsWith("/") || path.matches("(.*/)?stubs/*")) {
        report(
            Rule.BUILD_PATH,
            binary,
            "searches "
                + path
                + " at run time (RPATH or RUNPATH), "
                + (path.contains("stubs")
                    ? "whose stub libraries do nothing"
                    : "a folder of the machine that built it")
                + ". Remove the -rpath option, or start it with $ORIGIN.");
      }
    }
  }

  private void checkGlibc(Binary binary) {
    Version glibc = findings.policy().maxGlibc();
    (glibc == null ? Map.<String, Version>of() : SystemLibraries.limits(glibc))
        .forEach(
            (library, limit) -> {
              Version needed = binary.tables().newest(library);
              if (needed != null && needed.isAfter(limit)) {
                report(
                    Rule.GLIBC,
                    binary,
                    "needs "
                        + library
                        + "_"
                        + needed
                        + ", but a system with glibc "
                        + glibc
                        + " (<maxGlibc>) has "
                        + limit
                        + " at most. Build with -Dcuda.provision, which brings an old sysroot, or"
                        + " on an older system.");
              }
            });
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
          "lacks "
              + Text.join(absent)
              + ", which was asked for; it has "
              + (binary.architectures().isEmpty()
                  ? "no device code"
                  : Text.join(binary.architectures()))
              + ". Remove what overrides <architectures>, such as a CMake target's"
              + " CUDA_ARCHITECTURES.");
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

  private void report(Rule rule, Binary binary, String message) {
    findings.error(rule, where + binary.name() + " " + message);
  }
}
