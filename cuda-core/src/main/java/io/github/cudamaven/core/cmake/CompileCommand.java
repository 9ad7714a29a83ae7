package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.compiler.SourceGroup;
import io.github.cudamaven.core.inputs.OptionWords;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One entry of the compile_commands.json that CMake writes. */
record CompileCommand(String directory, String command, String file) {
  private static final Pattern OUTPUT = Pattern.compile(" -o (\"[^\"]+\"|\\S+)");

  /** With these, a compile reads or writes more than the cache knows of. */
  private static final String MORE_FILES =
      "-gsplit-dwarf.*|--coverage|-f(test-coverage|profile-|module|dump-|stack-usage|time-trace|callgraph|opt-info|save-optim).*"
          + "|--?(save-temps|keep).*|-MJ.*|.*\\.modmap|.*cmake_pch\\..*";

  /** With these, an object's bytes cannot be searched for a path. */
  private static final String OPAQUE = "-flto.*|-dlto|.*\\blto_\\d.*";

  private static final String BEFORE_A_PATH =
      "(-Xcompiler=)?(@|-I|-isystem=?|-iquote|-include|--pre-include=|-f(file|macro)-prefix-map=)?";

  /** Each by its object file. Commands that make anything else are left out. */
  static Map<Path, CompileCommand> read(Path build) {
    Path file = build.resolve("compile_commands.json");
    Map<Path, CompileCommand> commands = new LinkedHashMap<>();
    if (Files.exists(file)) {
      for (CompileCommand each : Json.parse(Disk.read(file), CompileCommand[].class)) {
        String object = each.output();
        if (object.matches("(.*/)?CMakeFiles/[^/]+\\.dir/.*\\.(o|obj|ptx|cubin|fatbin|optixir)")) {
          commands.put(Path.of(each.directory).resolve(object), each);
        }
      }
    }
    return commands;
  }

  /** The file that it makes, as the command spells it. */
  String output() {
    Matcher output = OUTPUT.matcher(command);
    return output.find() ? output.group(1).replace("\"", "") : "";
  }

  boolean isNvccWithoutThreads() {
    OptionWords options = options();
    return options.words().get(0).endsWith("/nvcc")
        && !options.anyMatches("(--threads|-t)(=?\\d+)?");
  }

  OptionWords options() {
    return new OptionWords(OptionWords.split(command), Path.of(directory));
  }

  /**
   * What the command does, the same in every checkout; empty if it cannot be cached. The checkout's
   * path stays wherever it is more than the place of a file, as in a macro's value.
   */
  Optional<String> key(Path root) {
    OptionWords options = options();
    if (options.anyMatches(MORE_FILES)) {
      return Optional.empty();
    }
    // Splitting drops escaped quotes, which make a macro's value another one.
    List<String> words =
        new ArrayList<>(
            OptionWords.split(command.replace("\\\"", "<quote>").replace("\\'", "<apostrophe>")));
    words.add(Stamp.of(Path.of(words.get(0))).text());
    words.add(directory);
    words.addAll(options.words());
    if (options.anyMatches(".*=native.*")) {
      words.add(SourceGroup.processor());
    }
    if (!options.anyMatches(SourceGroup.RECORDS_FOLDER + "|" + OPAQUE)) {
      Pattern place =
          Pattern.compile(
              "^(" + BEFORE_A_PATH + ")" + Pattern.quote(Disk.portable(root)) + "(?=[/=]|$)");
      words.replaceAll(word -> place.matcher(word).replaceFirst("$1<checkout>"));
    }
    return options.anyMatches("--?(arch|gpu-architecture)=native")
        ? Optional.empty()
        : Optional.of(Hashes.of(words));
  }
}
