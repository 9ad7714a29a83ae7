package io.github.cudamaven.core.audit;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.DynamicTables;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.format.Version;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules cuda-version and platform. {@code where} starts each message. */
record VersionRules(String where, List<Binary> binaries, Findings findings) {
  void checkLabel(Label label) {
    for (Binary binary : binaries) {
      Findings file = findings.on(where, binary);
      DynamicTables tables = binary.tables();
      if (label.platform() != null && tables.isLibrary() && !tables.fits(label.platform())) {
        file.error(
            Rule.PLATFORM,
            "is for %s, but %s says %s. Build it for that platform, or correct the label.",
            Objects.toString(tables.platform(), "an unknown machine type"),
            label.text(),
            label.platform());
      }
      Integer claimed = label.cudaMajor();
      if (claimed != null && !Set.of(claimed).containsAll(binary.majors().keySet())) {
        file.error(
            Rule.CUDA_VERSION,
            "shows %s, but %s says %s. Build it again, or correct the label.",
            signs(binary),
            label.text(),
            claimed == Variant.CPU ? "no CUDA" : "CUDA " + claimed);
      }
    }
  }

  /**
   * A library may use CUDA through another that its users provide, which cannot be examined.
   *
   * @param linked NVIDIA's libraries that the build links, which show that CUDA is meant
   */
  void checkUsesCuda(Label label, List<String> linked) {
    Integer claimed = label.cudaMajor();
    if (claimed == null
        || claimed == Variant.CPU
        || binaries.isEmpty()
        || binaries.stream().anyMatch(Binary::usesCuda)) {
      return;
    }
    String[] names = binaries.stream().map(Binary::fileName).toArray(String[]::new);
    List<String> others =
        binaries.stream()
            .flatMap(each -> each.tables().needs().stream())
            .filter(
                need ->
                    !SystemLibraries.has(need, binaries.get(0).tables().platform())
                        && !need.matches("lib(gomp|omp|z|atomic)\\.so.*")
                        && !List.of(names).contains(need))
            .toList();
    String message =
        String.format(
            "%sthe label says CUDA %s, but %s %s no device code and no use of CUDA",
            where, claimed, String.join(" and ", names), names.length == 1 ? "has" : "have");
    if (!linked.isEmpty()) {
      findings.warning(
          Rule.CUDA_VERSION,
          "%s. It calls nothing in %s, and cannot be released like this.",
          message,
          Text.join(linked));
    } else if (others.isEmpty()) {
      findings
          .about(names)
          .error(
              Rule.CUDA_VERSION,
              "%s. Turn on the project's own CUDA switch (for CMake, set it to {hasCuda} in %s), or"
                  + " build the CPU variant with %s.",
              message,
              Option.CMAKE_VARIABLES,
              Option.CUDA_VERSION.flag("none"));
    } else {
      findings.warning(Rule.CUDA_VERSION, message + ", unless through " + Text.join(others) + ".");
    }
  }

  /** {@code toolkit} is the release that made them, if that is known. */
  void checkVersions(@Nullable Version toolkit) {
    Binary first = null;
    for (Binary binary : binaries) {
      Findings file = findings.on(where, binary);
      List<Version> possible = binary.possibleReleases();
      Set<Integer> majors = binary.majors().keySet();
      if ((!binary.evidence().isEmpty() && possible.isEmpty()) || majors.size() > 1) {
        file.error(
            Rule.CUDA_VERSION,
            "mixes CUDA versions: %s.%s Rebuild every object and static library in it with one"
                + " toolkit.",
            signs(binary),
            stale(binary, toolkit));
      } else if (toolkit != null
          && (!Set.of(toolkit.major()).containsAll(majors)
              || (!possible.isEmpty() && !possible.contains(toolkit.release())))) {
        file.error(
            Rule.CUDA_VERSION,
            "shows %s, but the toolkit is %s. Rebuild it with that toolkit, and remove what points"
                + " at the other.",
            signs(binary),
            toolkit);
      }
      if (toolkit == null && !possible.isEmpty()) {
        first = first == null ? binary : first;
        if (Collections.disjoint(possible, first.possibleReleases())) {
          file.error(
              Rule.CUDA_VERSION,
              "shows %s, but %s shows %s. Build all of one jar with one toolkit.",
              signs(binary),
              first.name(),
              signs(first));
        }
      }
    }
  }

  /** Names the kernels that another release built. */
  private static String stale(Binary binary, @Nullable Version toolkit) {
    List<String> kernels =
        binary.code().own().stream()
            .filter(
                fatbin ->
                    toolkit != null
                        && fatbin.evidence().stream()
                            .anyMatch(each -> !each.releases().contains(toolkit.release())))
            .flatMap(fatbin -> fatbin.kernels().names().stream())
            .distinct()
            .toList();
    return kernels.isEmpty()
        ? ""
        : " These kernels are not of this toolkit: " + Text.some(kernels) + ".";
  }

  private static String signs(Binary binary) {
    return binary.majors().values().stream().flatMap(List::stream).collect(joining(", "));
  }
}
