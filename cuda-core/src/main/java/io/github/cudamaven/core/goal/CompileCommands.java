package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.compiler.ClangCommand;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Ledger;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes compile_commands.json: in the variant's folder with the real commands, and in the build
 * folder for clangd.
 */
final class CompileCommands {
  private static final String NAME = "compile_commands.json";

  /** CMake writes a {@code command}, and we write {@code arguments}. */
  private record Entry(
      String directory, String file, @Nullable List<String> arguments, @Nullable String command) {
    List<String> words() {
      // Splitting drops escaped quotes, which a macro's value needs.
      return arguments != null
          ? arguments
          : OptionWords.split(String.valueOf(command).replace("\\\"", "<quote>")).stream()
              .map(word -> word.replace("<quote>", "\""))
              .toList();
    }
  }

  private record Written(String directory, String file, List<String> arguments) {}

  private CompileCommands() {}

  static void write(Target target, Engine engine) {
    Path own = target.workFolder().resolve(NAME);
    Path fromCmake = target.workFolder().resolve("cmake").resolve(NAME);
    Disk.write(
        own,
        Disk.exists(fromCmake)
            ? Disk.read(fromCmake)
            : Json.compact(entries(target.project(), engine)));
    writeForClangd(target, engine.ledger());
  }

  /** Adds the test programs, for the variant that clangd is given. */
  static void addTests(Target target, Engine engine) {
    Disk.write(ofTests(target), Json.compact(entries(target.project(), engine)));
    writeForClangd(target, engine.ledger());
  }

  private static Path ofTests(Target target) {
    return target.forTests().workFolder().resolve(NAME);
  }

  private static void writeForClangd(Target target, Ledger ledger) {
    List<Path> parts =
        Stream.of(target.workFolder().resolve(NAME), ofTests(target)).filter(Disk::exists).toList();
    Path file = target.project().folders().build().resolve(NAME);
    ledger.reuse(
        NAME,
        String.class,
        Map.of("the commands", Hashes.of(parts.stream().map(Hashes::of).toList())),
        (cause, still) ->
            new Ledger.Made<>("", List.of(Disk.write(file, forClangd(target, parts)))));
  }

  private static String forClangd(Target target, List<Path> parts) {
    ClangCommand clang = target instanceof Target.Cuda cuda ? new ClangCommand(cuda) : null;
    List<Written> entries = new ArrayList<>();
    for (Entry entry :
        parts.stream()
            .flatMap(part -> Stream.of(Json.parse(Disk.read(part), Entry[].class)))
            .toList()) {
      List<String> line = entry.words();
      boolean nvcc = line.get(0).matches("(?i).*nvcc(\\.exe)?");
      entries.add(
          new Written(
              entry.directory(),
              entry.file(),
              nvcc && clang != null
                  ? clang.of(line, Path.of(entry.directory()), entry.file())
                  : line));
    }
    return Json.compact(entries);
  }

  private static List<Written> entries(Project project, Engine engine) {
    List<Written> entries = new ArrayList<>();
    Pattern compiled = Pattern.compile("(?i).*\\.(cu|cpp|cc|cxx|c)");
    for (Step step : engine.steps()) {
      String source = step.inputs().get(0);
      // NVRTC has no command line that an IDE could read.
      if (compiled.matcher(source).matches() && step.tool().argumentFile() == null) {
        List<String> line = new ArrayList<>(step.arguments());
        line.add(0, step.tool().program());
        entries.add(new Written(project.basedir().toString(), source, line));
      }
    }
    return entries;
  }
}
