package io.github.cudamaven.core.inputs;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Dependencies} of many calls, as they are stored. Each path and each list stands once,
 * and is referred to by index.
 *
 * @param paths sorted, so that the headers of one folder are neighbours
 * @param lists each as runs of indexes into {@code paths}: the first index and the count, by turns
 */
public record DependencyTable(List<String> paths, List<int[]> lists, Map<String, Row> rows) {
  /** One call, by the indexes of its lists. */
  public record Row(int system, int project, int searchPath, Dependencies.Coverage coverage) {}

  public static final DependencyTable EMPTY = new DependencyTable(List.of(), List.of(), Map.of());

  public static DependencyTable of(Map<String, Dependencies> calls) {
    Map<List<String>, Integer> lists = new LinkedHashMap<>();
    Map<String, Row> rows = new TreeMap<>();
    new TreeMap<>(calls)
        .forEach(
            (id, read) ->
                rows.put(
                    id,
                    new Row(
                        index(lists, read.system()),
                        index(lists, read.project()),
                        index(lists, read.searchPath()),
                        read.coverage())));
    Set<String> named = new HashSet<>();
    lists.keySet().forEach(named::addAll);
    Map<String, Integer> paths = new LinkedHashMap<>();
    new TreeSet<>(named).forEach(path -> index(paths, path));
    return new DependencyTable(
        List.copyOf(paths.keySet()),
        lists.keySet().stream().map(list -> runs(list, paths)).toList(),
        rows);
  }

  /** The index of a value in a table, to which it is added if it is new. */
  public static <T> int index(Map<T, Integer> table, T value) {
    return table.computeIfAbsent(value, key -> table.size());
  }

  private static int[] runs(List<String> list, Map<String, Integer> paths) {
    int[] runs = new int[2 * list.size()];
    int end = 0;
    for (String path : list) {
      int index = requireNonNull(paths.get(path));
      if (end == 0 || runs[end - 2] + runs[end - 1] != index) {
        runs[end] = index;
        end += 2;
      }
      runs[end - 1]++;
    }
    return Arrays.copyOf(runs, end);
  }

  private List<String> list(int index) {
    int[] runs = lists.get(index);
    List<String> list = new ArrayList<>();
    for (int i = 0; i < runs.length; i += 2) {
      list.addAll(paths.subList(runs[i], runs[i] + runs[i + 1]));
    }
    return list;
  }

  public @Nullable Dependencies find(String id) {
    Row row = rows.get(id);
    return row == null
        ? null
        : new Dependencies(
            list(row.system()), list(row.project()), list(row.searchPath()), row.coverage());
  }
}
