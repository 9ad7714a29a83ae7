package io.github.cudamaven.core.cmake;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.Glob;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The files that a project's CMake code reads by itself, from CMake's own trace. Neither the File
 * API nor a depfile has those of file(READ) or of a custom command.
 *
 * @param configured read while configuring
 * @param commands the files that custom commands name; under the name of their target, or "" for
 *     all
 * @param undeclared those of them that no DEPENDS names, so that Ninja and Make do not watch them
 */
record ConfigureTrace(
    Set<String> configured,
    Map<String, Set<String>> commands,
    Set<String> undeclared,
    Set<Glob> globs) {
  private static final Pattern OF_INTEREST =
      Pattern.compile(
          "(?i)\"cmd\":\"(file|execute_process|add_custom_command|add_custom_target)\"");
  private static final String READING =
      "READ|STRINGS|SIZE|TIMESTAMP|MD5|SHA\\w+|COPY|COPY_FILE|INSTALL|GENERATE|ARCHIVE_EXTRACT";

  private record Line(String cmd, List<String> args, String file) {}

  static List<String> arguments(Path trace) {
    return List.of("--trace-expand", "--trace-format=json-v1", "--trace-redirect=" + trace);
  }

  /** Only calls in {@code scripts} count: CMake's own modules examine the system. */
  static ConfigureTrace read(Path file, Collection<String> scripts, Path build) {
    ConfigureTrace trace =
        new ConfigureTrace(
            new TreeSet<>(), new TreeMap<>(), new TreeSet<>(), new LinkedHashSet<>());
    Set<Path> own =
        scripts.stream().map(script -> Path.of(script).normalize()).collect(Collectors.toSet());
    // A function's relative paths start in its caller's folder, which the trace does not give.
    List<Path> callers =
        own.stream().filter(script -> script.endsWith("CMakeLists.txt")).map(Disk::parent).toList();
    try (BufferedReader reader =
        new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      reader
          .lines()
          .filter(OF_INTEREST.asPredicate())
          .map(text -> Json.parse(text, Line.class))
          .forEach(
              line -> {
                Path script = Path.of(line.file()).normalize();
                if (own.contains(script) && !line.args().isEmpty()) {
                  trace.add(
                      line,
                      script.endsWith("CMakeLists.txt") ? List.of(Disk.parent(script)) : callers,
                      build);
                }
              });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return trace;
  }

  private void add(Line line, List<Path> folders, Path build) {
    String command = line.cmd().toLowerCase(Locale.ROOT);
    List<String> words =
        line.args().stream().flatMap(each -> Arrays.stream(each.split(";"))).toList();
    String first = line.args().get(0);
    Set<String> declared = new HashSet<>();
    Set<String> files = new TreeSet<>();
    String keyword = "";
    for (String word : words) {
      keyword = word.matches("[A-Z_]{4,}") ? word : keyword;
      if (command.equals("file") && first.startsWith("GLOB") && word.matches(".*[*?\\[].*")) {
        folders.forEach(folder -> globs.add(Glob.of(folder, word, first.equals("GLOB_RECURSE"))));
      } else if (!keyword.matches("OUTPUT(_FILE)?|ERROR_FILE|BYPRODUCTS|COMMENT|SOURCES")) {
        List<String> found = existing(word.substring(word.indexOf('=') + 1), folders, build);
        files.addAll(found);
        declared.addAll(keyword.matches("DEPENDS|MAIN_DEPENDENCY") ? found : List.of());
      }
    }
    if (command.equals("add_custom_command")) {
      commands.computeIfAbsent("", key -> new TreeSet<>()).addAll(files);
      files.stream().filter(file -> !declared.contains(file)).forEach(undeclared::add);
    } else if (command.equals("add_custom_target")) {
      // Such a target runs in every build that needs it.
      commands
          .computeIfAbsent(words.contains("ALL") ? "" : first, key -> new TreeSet<>())
          .addAll(files);
    } else if (command.equals("execute_process") || first.matches(READING)) {
      configured.addAll(files);
    }
  }

  private static List<String> existing(String word, List<Path> folders, Path build) {
    return folders.stream()
        .filter(folder -> Depfile.isFile(folder, word))
        .map(folder -> folder.resolve(word).normalize())
        .filter(file -> !file.startsWith(build))
        .map(Path::toString)
        .toList();
  }

  /** The files of the custom commands that may run when these targets are built. */
  Set<String> readBy(Collection<String> targets) {
    Set<String> files = new TreeSet<>(commands.getOrDefault("", Set.of()));
    targets.forEach(target -> files.addAll(commands.getOrDefault(target, Set.of())));
    return files;
  }
}
