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

/** A {@link Ledger} as it is stored. Entries refer to their settings by index. */
record BuildState(
    Map<String, FileHashes.Known> files,
    DependencyTable dependencies,
    List<Map<String, String>> settings,
    Map<String, Stored> steps) {
  /**
   * What a piece of work made.
   *
   * @param fingerprint of all that it read
   * @param outputs the hash of each file that it wrote
   * @param value what it returned, as JSON
   */
  record Result(
      String command,
      String fingerprint,
      Map<String, String> outputs,
      double seconds,
      String value) {}

  record Stored(Result result, int settings) {}

  /** Finished work, with what it was given and what it read. */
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
