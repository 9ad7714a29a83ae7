package io.github.cudamaven.core.cmake;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Project;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What CMake finds out about the compilers in a new build folder, which takes it seconds for CUDA.
 * Given that from the cache, it starts as it does in a folder that it has configured before. The
 * results count only if the project then runs the same commands up to its last check.
 */
final class CompilerChecks {
  private static final Pattern TOOL =
      Pattern.compile(
          "(?m)^CMAKE_(AR|RANLIB|LINKER|STRIP|NM|OBJCOPY|OBJDUMP|READELF|DLLTOOL|ADDR2LINE|TAPI|MT|INSTALL_NAME_TOOL"
              + "|\\w+_COMPILER(_AR|_RANLIB|_CLANG_SCAN_DEPS)?|UNAME|EXECUTABLE_FORMAT|PLATFORM_INFO_INITIALIZED):.*");
  private static final Pattern COMPILER =
      Pattern.compile("(?m)^set\\(CMAKE_\\w+_COMPILER \"(/.*)\"\\)");

  /**
   * @param files CMake's own descriptions of the system and the compilers, by path
   * @param variables the cache entries that go with them
   * @param compilers their stamps
   */
  private record Results(
      Map<String, String> files, List<String> variables, String compilers, String course) {}

  private final Machine machine;
  private final Path build;
  private final String checkout;
  private final Path file;
  private @Nullable Results restored;

  /** {@code setup} is all that CMake is given. */
  CompilerChecks(Machine machine, Project project, Path build, Map<String, String> setup) {
    this.machine = machine;
    this.build = build;
    checkout = Disk.portable(project.folders().root());
    Map<String, String> given = new TreeMap<>(setup);
    // The options that the checks see are among the environment's.
    given.keySet().removeIf(name -> name.startsWith("CUDA_MAVEN_"));
    file =
        machine
            .cache()
            .resolve("probes")
            .resolve(
                Hashes.of(
                    List.of(
                        "compiler checks",
                        project.coordinates().module(),
                        relocated(given.toString()))));
  }

  /** Returns the arguments that make CMake use the results; none if there are none. */
  List<String> restore() {
    restored =
        Json.recall(file, Results.class)
            .filter(results -> results.compilers().equals(compilers(results.files())))
            .orElse(null);
    if (restored == null) {
      return List.of();
    }
    restored
        .files()
        .forEach(
            (name, text) -> Disk.write(build.resolve(name), text.replace(Step.CHECKOUT, checkout)));
    return restored.variables().stream()
        .map(variable -> "-D" + variable.replace(Step.CHECKOUT, checkout))
        .toList();
  }

  /** Whether the restored results are those that this configure step would have found. */
  boolean fit(ConfigureTrace trace) {
    return restored != null && restored.course().equals(trace.courseToChecks());
  }

  /** For a configure step that ran the checks. */
  void store(ConfigureTrace trace) {
    List<String> variables =
        new ArrayList<>(
            TOOL.matcher(relocated(Disk.read(build.resolve("CMakeCache.txt"))))
                .results()
                .map(MatchResult::group)
                .toList());
    // The checks leave this set, which changes the names that the build files define.
    variables.add("MSVC_CXX_ARCHITECTURE_ID:INTERNAL=");
    Map<String, String> files = new TreeMap<>();
    for (Path folder :
        Disk.children(
            build.resolve("CMakeFiles"),
            name -> name.matches("\\d+\\.\\d+\\.\\d+(?!.*\\.dir$).*"))) {
      Disk.children(folder, name -> name.endsWith(".cmake"))
          .forEach(
              each -> files.put(Disk.portable(build.relativize(each)), relocated(Disk.read(each))));
    }
    try {
      if (trace.courseToChecks().isEmpty() || machine.host().isWindows()) {
        Disk.delete(file);
      } else {
        Json.remember(
            file, new Results(files, variables, compilers(files), trace.courseToChecks()));
      }
    } catch (UncheckedIOException e) {
      machine.log().debug("Not cached: " + e.getMessage());
    }
  }

  private String compilers(Map<String, String> files) {
    return COMPILER
        .matcher(String.join("\n", new TreeMap<>(files).values()).replace(Step.CHECKOUT, checkout))
        .results()
        .map(match -> Stamp.of(Path.of(match.group(1))).text())
        .collect(joining());
  }

  private String relocated(String text) {
    return text.replace(checkout, Step.CHECKOUT);
  }
}
