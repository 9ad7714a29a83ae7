package io.github.cudamaven.core.audit;

import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.Fatbin;
import io.github.cudamaven.core.binary.GpuRange;
import io.github.cudamaven.loader.format.Architecture;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A GPU is supported only if every kernel has code for it. {@code where} starts each message. */
public record ArchitectureRule(String where, Binary binary, Findings findings) {
  /**
   * What a manifest may claim. A waiver that names a kernel says that the library runs without it.
   */
  public static List<Architecture> supported(Binary binary, Policy policy) {
    List<Architecture> supported = binary.code().supported(waived(policy));
    // The loader takes an empty list for a library without device code, which fits any GPU.
    return supported.isEmpty() ? binary.code().present() : supported;
  }

  private static Predicate<Fatbin> waived(Policy policy) {
    return fatbin -> policy.names(Rule.ARCHITECTURES, fatbin.kernels().names());
  }

  /** {@code expected} is empty if nothing in particular was asked for. */
  public void check(List<Architecture> expected) {
    Findings file = findings.on(where, binary);
    List<Architecture> present = binary.code().present();
    List<Architecture> absent = expected.stream().filter(each -> !present.contains(each)).toList();
    if (!absent.isEmpty()) {
      file.error(
          Rule.ARCHITECTURES,
          "lacks %s, which was asked for; it has %s. Remove what overrides %s, such as a CMake"
              + " target's CUDA_ARCHITECTURES.",
          Text.join(absent),
          present.isEmpty() ? "no device code" : Text.join(present),
          Option.ARCHITECTURES.element());
    }
    Predicate<Fatbin> waived = waived(findings.policy());
    Map<Fatbin, List<Architecture>> required = binary.code().required();
    Map<List<Architecture>, List<String>> kernelsByCode = new LinkedHashMap<>();
    required.forEach(
        (fatbin, code) -> {
          if (!waived.test(fatbin)) {
            kernelsByCode
                .computeIfAbsent(code, key -> new ArrayList<>())
                .addAll(fatbin.kernels().names());
          }
        });
    List<Architecture> wanted =
        expected.isEmpty()
            ? required.values().stream().flatMap(List::stream).distinct().sorted().toList()
            : expected.stream().filter(present::contains).toList();
    boolean noGpu = binary.code().supported(waived).isEmpty();
    kernelsByCode.forEach(
        (code, kernels) -> {
          List<Architecture> unmet =
              wanted.stream().filter(each -> !GpuRange.covers(code, each)).toList();
          if (unmet.isEmpty()) {
            return;
          }
          // Missing PTX costs only GPUs that nobody named, and the manifest does not claim those.
          boolean lacksNamedGpu =
              !expected.isEmpty()
                  && unmet.stream()
                      .anyMatch(each -> code.stream().noneMatch(has -> has.runsOn(each.number())));
          String message =
              String.format(
                  "has kernels with no code for %s, only for %s: %s. Build them, or the static"
                      + " library that holds them, for the same architectures. If the library runs"
                      + " without them on other GPUs, name one in %s: %s:%s",
                  Text.join(unmet),
                  Text.join(code),
                  kernels.isEmpty() ? "(names not read)" : Text.some(new LinkedHashSet<>(kernels)),
                  Option.ALLOW.element(),
                  Rule.ARCHITECTURES,
                  kernels.isEmpty() ? "name" : kernels.get(0));
          if (lacksNamedGpu || noGpu) {
            file.error(Rule.ARCHITECTURES, message);
          } else {
            file.warning(Rule.ARCHITECTURES, message);
          }
        });
  }
}
