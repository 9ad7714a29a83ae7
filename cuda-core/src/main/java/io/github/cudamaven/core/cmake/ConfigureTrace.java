package io.github.cudamaven.core.cmake;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.Glob;
import java.io.BufferedReader;
import java.io.File;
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
import java.util.stream.Stream;

/**
 * The files that a project's CMake code reads by itself, from CMake's own trace. Neither the File
 * API nor a depfile has those of file(READ) or of a custom command.
 *
 * @param configured read while configuring
 * @param commands the files that custom commands name; under the name of their target, or "" for
 *     all
 * @param undeclared those of them that no DEPENDS names, so that Ninja and Make do not watch them
 * @param globs the listings that it asks for; if(EXISTS) asks for one of a single name
 * @param written the files outside the build folder that it writes, which are no inputs
 * @param tools the variables such as CMAKE_CXX_COMPILER and CMAKE_AR that it sets
 */
record ConfigureTrace(
    Set<String> configured,
    Map<String, Set<String>> commands,
    Set<String> undeclared,
    Set<Glob> globs,
    Set<String> written,
    Set<String> tools) {
  static final String TOOL =
      "CMAKE_(AR|RANLIB|LINKER|STRIP|NM|OBJCOPY|OBJDUMP|READELF|DLLTOOL|ADDR2LINE|TAPI|MT|INSTALL_NAME_TOOL"
          + "|\\w+_COMPILER(_AR|_RANLIB|_CLANG_SCAN_DEPS)?)";
  private static final Pattern TOOL_NAME = Pattern.compile(TOOL);
  private static final Pattern TOOL_FIRST = Pattern.compile("\\{\"args\":\\[\"" + TOOL + "\"");
  private static final String COMMAND = "\"cmd\":\"";
  private static final Pattern OF_INTEREST =
      Pattern.compile(
          "(?i)(file|configure_file|aux_source_directory|execute_process|add_custom_command|add_custom_target)\"");
  private static final String KEYWORD = "[A-Z_]{4,}";
  private static final String WRITING = "OUTPUT(_FILE)?|ERROR_FILE|BYPRODUCTS";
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
            new TreeSet<>(),
            new TreeMap<>(),
            new TreeSet<>(),
            new LinkedHashSet<>(),
            new TreeSet<>(),
            new TreeSet<>());
    Set<Path> own =
        scripts.stream().map(script -> Path.of(script).normalize()).collect(Collectors.toSet());
    // A function's relative paths start in its caller's folder, which the trace does not give.
    List<Path> callers =
        own.stream().filter(script -> script.endsWith("CMakeLists.txt")).map(Disk::parent).toList();
    try (BufferedReader reader =
        new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      reader
          .lines()
          .filter(ConfigureTrace::isOfInterest)
          .map(text -> Json.parse(text, Line.class))
          .forEach(
              line -> {
                Path script = Path.of(line.file()).normalize();
                if (own.contains(script)
                    && !String.join("", line.args()).replace(";", "").isEmpty()) {
                  trace.add(
                      line,
                      script.endsWith("CMakeLists.txt") ? List.of(Disk.parent(script)) : callers,
                      build);
                }
              });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Stream.concat(Stream.of(trace.configured, trace.undeclared), trace.commands.values().stream())
        .forEach(files -> files.removeAll(trace.written));
    trace.globs.removeIf(glob -> Path.of(glob.folder()).startsWith(build));
    return trace;
  }

  /** A trace has megabytes, which are slow to parse, and even to search with a pattern. */
  private static boolean isOfInterest(String line) {
    int command = line.indexOf(COMMAND);
    return command >= 0
        && (OF_INTEREST.matcher(line).region(command + COMMAND.length(), line.length()).lookingAt()
            || TOOL_FIRST.matcher(line).lookingAt()
            || line.contains("\"EXISTS\"")
            || line.contains("\"OPTIONAL\""));
  }

  private void add(Line line, List<Path> folders, Path build) {
    String command = line.cmd().toLowerCase(Locale.ROOT);
    List<String> words =
        line.args().stream().flatMap(each -> Arrays.stream(each.split(";"))).toList();
    String first = line.args().get(0);
    addListings(command, words, folders);
    if (command.matches("(else)?if|while|include|mark_as_advanced")) {
      return;
    }
    words.stream().filter(TOOL_NAME.asMatchPredicate()).forEach(tools::add);
    outputs(command, words)
        .filter(word -> new File(word).isAbsolute() && !word.contains("$<"))
        .map(word -> Path.of(word).normalize())
        .filter(file -> !file.startsWith(build))
        .forEach(file -> written.add(file.toString()));
    Set<String> declared = new HashSet<>();
    Set<String> files = new TreeSet<>();
    for (Glob copied : copiedFolders(words, folders)) {
      globs.add(copied);
      copied.matches(build).forEach(file -> files.add(file.toString()));
    }
    String keyword = "";
    for (String word : words) {
      keyword = word.matches(KEYWORD) ? word : keyword;
      if (!keyword.matches(WRITING + "|COMMENT|SOURCES")) {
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
    } else if (command.equals("execute_process")
        || (command.equals("file") && first.matches(READING))) {
      configured.addAll(files);
    }
  }

  /**
   * What a call writes: the files after OUTPUT, the second argument of some, and the end of each
   * cmake -E copy.
   */
  private static Stream<String> outputs(String command, List<String> words) {
    Stream.Builder<String> outputs = Stream.builder();
    if (words.size() > 1
        && (command.equals("configure_file")
            || words.get(0).matches("WRITE|APPEND|TOUCH|RENAME|REMOVE"))) {
      outputs.add(words.get(1));
    }
    String keyword = "";
    boolean copying = false;
    for (int i = 0; i < words.size(); i++) {
      keyword = words.get(i).matches(KEYWORD) ? words.get(i) : keyword;
      copying =
          words.get(i).matches("copy(_if_different)?")
              || (copying && !words.get(i).matches(KEYWORD));
      boolean last = i + 1 == words.size() || words.get(i + 1).matches(KEYWORD);
      if (keyword.matches(WRITING) || (copying && last)) {
        outputs.add(words.get(i));
      }
    }
    return outputs.build();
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

  private void addListings(String command, List<String> words, List<Path> folders) {
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i).replaceFirst("(?<=.)/+$", "");
      boolean pattern = word.matches(".*[*?\\[].*");
      boolean asked =
          (i > 0 && words.get(i - 1).equals("EXISTS"))
              || (command.equals("include") && i == 0 && word.contains("."));
      for (Path folder : folders) {
        if (command.equals("file") && words.get(0).startsWith("GLOB") && pattern) {
          globs.add(Glob.of(folder, word, words.get(0).equals("GLOB_RECURSE")));
        } else if (command.equals("aux_source_directory") && i == 0) {
          globs.add(Glob.of(folder, word + "/*.c*", false));
        } else if (asked && !pattern && word.matches("[^<>|\"]*\\w")) {
          Path file = folder.resolve(word).normalize();
          globs.add(new Glob(Disk.parent(file).toString(), Disk.name(file), false));
        }
      }
    }
  }

  /** The folders that file(COPY) or cmake -E copy_directory reads. */
  private static List<Glob> copiedFolders(List<String> words, List<Path> folders) {
    int command =
        Math.max(words.indexOf("copy_directory"), words.indexOf("copy_directory_if_different"));
    boolean copies = words.get(0).matches("COPY|INSTALL") || command >= 0;
    List<String> named =
        words.stream()
            .skip(Math.max(0, command) + 1L)
            .takeWhile(word -> copies && !word.matches(KEYWORD))
            .toList();
    // The last folder of copy_directory is where it writes.
    return named.stream()
        .limit(Math.max(0, named.size() - (command >= 0 ? 1 : 0)))
        .filter(word -> !word.isEmpty() && !word.contains("$<"))
        .flatMap(word -> folders.stream().map(folder -> folder.resolve(word).normalize()))
        .filter(Files::isDirectory)
        .map(folder -> new Glob(folder.toString(), "*", true))
        .toList();
  }
}
