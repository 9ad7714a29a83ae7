package io.github.cudamaven.core.binary;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Version;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The CUDA in one binary. NVIDIA's libraries hold code of several releases, and pick among their
 * fatbins at run time, so theirs is kept apart from the project's own.
 *
 * @param strings compiler strings outside any fatbin, as in embedded PTX
 * @param runtime the version of a static CUDA runtime
 * @param namesCuda whether it has a static runtime, or the file name of the driver or a shared
 *     runtime
 */
public record DeviceCode(
    List<Fatbin> own,
    List<Fatbin> nvidia,
    List<Evidence> strings,
    List<Evidence> runtime,
    boolean namesCuda) {
  /** The same code, with other fatbins counted as NVIDIA's. */
  public DeviceCode withNvidia(Predicate<Fatbin> isNvidia) {
    List<Fatbin> theirs = all().stream().filter(isNvidia).toList();
    List<Fatbin> ours = all().stream().filter(isNvidia.negate()).toList();
    return new DeviceCode(ours, theirs, strings, runtime, namesCuda);
  }

  /** In the order of the file. */
  public List<Fatbin> all() {
    return Stream.concat(own.stream(), nvidia.stream())
        .sorted(Comparator.comparingLong(Fatbin::offset))
        .toList();
  }

  /**
   * The signs of the release that built the project's own code. Nothing tells whose a loose string
   * is.
   */
  List<Evidence> ownEvidence() {
    return evidenceOf(
        own, Stream.concat(runtime.stream(), nvidia.isEmpty() ? strings.stream() : Stream.empty()));
  }

  /** The newest release in NVIDIA's code, whose major is the one that it is for. */
  public Optional<Version> newestNvidiaRelease() {
    return evidenceOf(nvidia, Stream.empty()).stream()
        .map(each -> each.releases().get(0))
        .max(Comparator.naturalOrder());
  }

  private static List<Evidence> evidenceOf(List<Fatbin> fatbins, Stream<Evidence> more) {
    Map<String, Evidence> bySource = new TreeMap<>();
    Stream.concat(fatbins.stream().flatMap(each -> each.evidence().stream()), more)
        .forEach(each -> bySource.put(each.source(), each));
    return List.copyOf(bySource.values());
  }

  /** The fatbins that must all fit a GPU, each with the code that it can run from. */
  public Map<Fatbin, List<Architecture>> required() {
    List<Fatbin> inputs =
        own.stream().filter(each -> each.role() == Fatbin.Role.RELOCATABLE).toList();
    Set<List<Architecture>> linkedFor =
        inputs.stream().map(each -> sass(each.architectures())).collect(Collectors.toSet());
    List<Architecture> linkedPtx =
        supportedByAll(
            inputs.stream()
                .filter(each -> each.kernels().any())
                .map(DeviceCode::runnable)
                .toList());
    Map<Fatbin, List<Architecture>> required = new LinkedHashMap<>();
    for (Fatbin fatbin : own) {
      if (fatbin.role() == Fatbin.Role.REGISTERED && fatbin.kernels().any()) {
        // The result of a device link has no PTX; the driver takes that of its inputs.
        boolean linked =
            linkedFor.contains(fatbin.architectures()) || linkedFor.contains(List.of());
        required.put(
            fatbin,
            Stream.concat(
                    fatbin.architectures().stream(), linked ? linkedPtx.stream() : Stream.empty())
                .toList());
      }
    }
    return required;
  }

  /** Every architecture that some of the project's own code has; NVIDIA's if it has none. */
  public List<Architecture> present() {
    return (own.isEmpty() ? nvidia : own)
        .stream().flatMap(each -> runnable(each).stream()).distinct().sorted().toList();
  }

  /** The architectures on whose GPUs every kernel runs, but for those in optional fatbins. */
  public List<Architecture> supported(Predicate<Fatbin> optional) {
    Map<Fatbin, List<Architecture>> required = required();
    required.keySet().removeIf(optional);
    return required.isEmpty() ? present() : supportedByAll(required.values());
  }

  /** The supported architectures, without those that few fatbins have and that add no GPU. */
  List<Architecture> typical() {
    Collection<List<Architecture>> required = required().values();
    List<Architecture> supported = supported(fatbin -> false);
    Predicate<Architecture> common =
        each ->
            2 * required.stream().filter(code -> code.contains(each)).count() >= required.size();
    List<Architecture> usual = supported.stream().filter(common).toList();
    return supported.stream()
        .filter(each -> usual.contains(each) || !GpuRange.covers(usual, each))
        .toList();
  }

  private static List<Architecture> supportedByAll(Collection<List<Architecture>> fatbins) {
    Set<List<Architecture>> kinds = new HashSet<>(fatbins);
    return kinds.stream()
        .flatMap(List::stream)
        .distinct()
        .sorted()
        .filter(wanted -> kinds.stream().allMatch(kind -> GpuRange.covers(kind, wanted)))
        .toList();
  }

  private static List<Architecture> runnable(Fatbin fatbin) {
    return fatbin.architectures().stream()
        .filter(each -> each.isPtx() || fatbin.role() != Fatbin.Role.RELOCATABLE)
        .toList();
  }

  private static List<Architecture> sass(List<Architecture> architectures) {
    return architectures.stream().filter(each -> !each.isPtx()).toList();
  }
}
