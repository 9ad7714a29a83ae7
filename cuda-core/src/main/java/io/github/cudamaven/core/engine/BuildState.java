package io.github.cudamaven.core.engine;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.DependencyTable;
import io.github.cudamaven.core.inputs.FileHashes;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the last build of one variant did. Steps refer to their settings by index. */
record BuildState(
    Map<String, FileHashes.Known> files,
    DependencyTable dependencies,
    List<Map<String, String>> settings,
    Map<String, Stored> steps) {

  /** The hashes of what a step was given and of what it made, and its CPU time. */
  record Result(
      String command, String key, String fingerprint, List<String> outputs, double seconds) {}

  record Stored(Result result, int settings) {}

  /** A step whose outputs are on disk. */
  record Done(Result result, Dependencies dependencies, Map<String, String> settings) {}

  static BuildState read(Path file) {
    return Json.recall(file, BuildState.class)
        .orElse(new BuildState(Map.of(), DependencyTable.EMPTY, List.of(), Map.of()));
  }

  static BuildState of(Map<String, FileHashes.Known> files, Map<String, Done> done) {
    Map<String, Dependencies> read = new HashMap<>();
    Map<Map<String, String>, Integer> settings = new LinkedHashMap<>();
    Map<String, Stored> steps = new TreeMap<>();
    new TreeMap<>(done)
        .forEach(
            (id, step) -> {
              read.put(id, step.dependencies());
              steps.put(
                  id, new Stored(step.result(), DependencyTable.index(settings, step.settings())));
            });
    return new BuildState(files, DependencyTable.of(read), List.copyOf(settings.keySet()), steps);
  }

  @Nullable Done find(String id) {
    Stored step = steps.get(id);
    return step == null
        ? null
        : new Done(
            step.result(), requireNonNull(dependencies.find(id)), settings.get(step.settings()));
  }
}
