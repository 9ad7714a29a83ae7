package io.github.cudamaven.core.engine;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.FileHashes;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What the last build of one variant did. Lists are stored once, and steps refer to them by index.
 */
record BuildState(
    Map<String, FileHashes.Known> files,
    List<List<String>> lists,
    List<Map<String, String>> settings,
    Map<String, Stored> steps) {
  /** The hashes of what a step was given and of what it made, and its CPU time. */
  record Result(
      String command, String key, String fingerprint, List<String> outputs, double seconds) {}

  record Stored(
      Result result,
      int system,
      int project,
      int searchPath,
      Dependencies.Coverage coverage,
      int settings) {}

  /** A step whose outputs are on disk. */
  record Done(Result result, Dependencies dependencies, Map<String, String> settings) {}

  static BuildState read(Path file) {
    return Json.recall(file, BuildState.class)
        .orElse(new BuildState(Map.of(), List.of(), List.of(), Map.of()));
  }

  static BuildState of(Map<String, FileHashes.Known> files, Map<String, Done> done) {
    Map<List<String>, Integer> lists = new LinkedHashMap<>();
    Map<Map<String, String>, Integer> settings = new LinkedHashMap<>();
    Map<String, Stored> steps = new TreeMap<>();
    for (String id : new TreeSet<>(done.keySet())) {
      Done step = requireNonNull(done.get(id));
      Dependencies read = step.dependencies();
      steps.put(
          id,
          new Stored(
              step.result(),
              index(lists, read.system()),
              index(lists, read.project()),
              index(lists, read.searchPath()),
              read.coverage(),
              index(settings, step.settings())));
    }
    return new BuildState(
        files, List.copyOf(lists.keySet()), List.copyOf(settings.keySet()), steps);
  }

  private static <T> int index(Map<T, Integer> table, T value) {
    return table.computeIfAbsent(value, key -> table.size());
  }

  @Nullable Done find(String id) {
    Stored step = steps.get(id);
    if (step == null) {
      return null;
    }
    Dependencies read =
        new Dependencies(
            lists.get(step.system()),
            lists.get(step.project()),
            lists.get(step.searchPath()),
            step.coverage());
    return new Done(step.result(), read, settings.get(step.settings()));
  }
}
