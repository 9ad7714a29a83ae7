package io.github.cudamaven.core.cmake;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.project.Project;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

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
  private static final Pattern VERSION = Pattern.compile("\\d+\\.\\d+\\.\\d+(?!.*\\.dir$).*");

  /**
   * @param files CMake's own descriptions of the system and the compilers, by path
   * @param variables the cache entries that go with them
   * @param compilers their stamps
   */
  private record Results(
      Map<String, String> files, List<String> variables, String compilers, String course) {}

  private final CmakeRunner runner;
  private final Path build;
  private final String checkout;
  private final Path file;

  /** {@code setup} is all that CMake is given. */
  CompilerChecks(CmakeRunner runner, Map<String, String> setup) {
    this.runner = runner;
    build = runner.folder();
    Project project = runner.target().project();
    checkout = Disk.portable(project.folders().root());
    Map<String, String> given = new TreeMap<>(setup);
    // The options that the checks see are among the environment's.
    given.keySet().removeIf(name -> name.startsWith("CUDA_MAVEN_"));
    String module = project.coordinates().module();
    String key = Hashes.of(List.of("compiler checks", module, relocated(given.toString())));
    file = runner.machine().cache().resolve("probes").resolve(key);
  }

  /** Runs CMake after {@code clearing}, and once more if the cached results were not its own. */
  ConfigureTrace configure(Runnable clearing) {
    clearing.run();
    Results known = Json.recall(file, Results.class).orElse(null);
    if (known != null && known.compilers().equals(compilers(known.files()))) {
      known.files().forEach((name, text) -> Disk.write(build.resolve(name), here(text)));
      try {
        ConfigureTrace trace =
            runner.configure(known.variables().stream().map(each -> "-D" + here(each)).toList());
        if (trace.courseToChecks().equals(known.course())) {
          return trace;
        }
      } catch (CudaException e) {
        runner.log().debug(e.getMessage());
      }
      clearing.run();
    }
    ConfigureTrace trace = runner.configure(List.of());
    try {
      store(trace.courseToChecks());
    } catch (UncheckedIOException e) {
      runner.log().debug("Not cached: " + e.getMessage());
    }
    return trace;
  }

  private void store(String course) {
    if (course.isEmpty() || runner.machine().host().isWindows()) {
      Disk.delete(file);
      return;
    }
    String cache = relocated(Disk.read(build.resolve("CMakeCache.txt")));
    List<String> variables = new ArrayList<>();
    TOOL.matcher(cache).results().forEach(entry -> variables.add(entry.group()));
    // The checks leave this set, which changes the names that the build files define.
    variables.add("MSVC_CXX_ARCHITECTURE_ID:INTERNAL=");
    Map<String, String> files = new TreeMap<>();
    for (Path folder : Disk.children(build.resolve("CMakeFiles"), VERSION.asMatchPredicate())) {
      for (Path each : Disk.children(folder, name -> name.endsWith(".cmake"))) {
        files.put(Disk.portable(build.relativize(each)), relocated(Disk.read(each)));
      }
    }
    Json.remember(file, new Results(files, variables, compilers(files), course));
  }

  private String compilers(Map<String, String> files) {
    return COMPILER
        .matcher(here(String.join("\n", new TreeMap<>(files).values())))
        .results()
        .map(match -> Stamp.of(Path.of(match.group(1))).text())
        .collect(joining());
  }

  private String relocated(String text) {
    return text.replace(checkout, Step.CHECKOUT);
  }

  private String here(String text) {
    return text.replace(Step.CHECKOUT, checkout);
  }
}
