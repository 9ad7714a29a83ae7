package io.github.cudamaven.core.kernelapi;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The Java source for a module's kernels.
 *
 * @param classes the text of each, by its simple name
 * @param warnings about what Java cannot use, each with its file and line
 */
public record KernelApi(Map<String, String> classes, List<String> warnings, long kernels) {
  private static final String SHARED_CLASS =
      """
      /** The structs and enums that kernels take from headers. */
      @SuppressWarnings({"all", "cast", "rawtypes", "unchecked"})
      public final class %1$s {
        private %1$s() {}
      %2$s}
      """;

  public static KernelApi generate(List<KernelProbe> probes, String packageName) {
    Map<String, List<KernelProbe>> byFile =
        probes.stream().collect(groupingBy(KernelProbe::name, TreeMap::new, toList()));
    Set<String> warnings = new LinkedHashSet<>();
    List<KernelSource> sources =
        byFile.values().stream().map(each -> KernelSource.of(each, warnings)).toList();

    JavaTypes types = new JavaTypes(sources);
    Map<String, String> classes = new TreeMap<>();
    for (KernelSource source : sources) {
      classes.put(types.className(source), new KernelClassWriter(source, types).write());
    }
    String shared = new TypeWriter(types).nestedIn(JavaTypes.SHARED);
    if (!shared.isEmpty()) {
      classes.put(JavaTypes.SHARED, SHARED_CLASS.formatted(JavaTypes.SHARED, shared.indent(2)));
    }
    classes.replaceAll((name, text) -> JavaText.file(packageName, text));
    long kernels = sources.stream().mapToLong(source -> source.kernels().size()).sum();
    return new KernelApi(classes, List.copyOf(warnings), kernels);
  }
}
