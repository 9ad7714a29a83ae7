package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Writes target/compile_commands.json, for clangd and IDEs. */
final class CompileCommands {
  private static final String NAME = "compile_commands.json";

  private record Entry(String directory, String file, String output, List<String> arguments) {}

  private CompileCommands() {}

  static void write(Target target, Engine engine) {
    Project project = target.project();
    Path file = project.buildFolder().resolve(NAME);
    Path fromCmake = target.workFolder().resolve("cmake").resolve(NAME);
    if (Files.exists(fromCmake)) {
      Disk.write(file, Disk.bytes(fromCmake));
    } else if (engine.didWork() || !Files.exists(file)) {
      Disk.write(
          file,
          Json.compact(
              engine.steps().stream()
                  .filter(step -> step.inputs().get(0).matches(".*\\.(cu|cpp|cc|cxx|c)"))
                  .map(
                      step ->
                          new Entry(
                              project.basedir().toString(),
                              step.inputs().get(0),
                              step.outputs().get(0),
                              Stream.concat(
                                      Stream.of(step.tool().program()), step.arguments().stream())
                                  .toList()))
                  .toList()));
    }
  }
}
