package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.FileHashes;
import io.github.cudamaven.core.inputs.Fingerprints;
import io.github.cudamaven.core.inputs.Stillness;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What CMake finds out about the compilers in a new build folder, which takes it seconds for CUDA.
 * Given that from the cache, it starts as it does in a folder that it has configured before. All of
 * the project's own code still runs. The results would override a tool that this code chooses, so
 * they are not for a project that does.
 */
record CompilerChecks(
    CheckoutCache cache,
    Target target,
    Path build,
    Function<List<String>, Map<String, String>> setup) {
  private static final Pattern TOOL =
      Pattern.compile(
          "(?m)^("
              + ConfigureTrace.TOOL
              + "|CMAKE_(UNAME|EXECUTABLE_FORMAT|PLATFORM_INFO_INITIALIZED)):.*");
  private static final Pattern COMPILER =
      Pattern.compile("(?m)^set\\(CMAKE_\\w+_COMPILER \"(/.*)\"\\)");
  private static final Pattern TESTED =
      Pattern.compile("(?:\\bNOT|\\bDEFINED|(?i:if)\\s*\\()\\s*(CMAKE_\\w+)");
  // For this, the checks record the GPUs of the machine.
  private static final Pattern NATIVE =
      Pattern.compile("ARCHITECTURES?(_NATIVE|\\b[^)]*\\bnative\\b)");

  /**
   * The checks' results.
   *
   * @param files CMake's own descriptions of the system and the compilers, by path
   * @param variables the cache entries that go with them
   * @param circumstances a hash of the settings and the compilers
   */
  private record Results(Map<String, String> files, List<String> variables, String circumstances) {}

  /** Returns the arguments that make CMake use the results; none if there are none. */
  List<String> restore(FileHashes hashes) {
    Results results =
        cache
            .restore(key(), file(), fingerprints(hashes))
            .flatMap(
                entry ->
                    Json.recall(file(), Results.class)
                        .filter(
                            found ->
                                found
                                    .circumstances()
                                    .equals(circumstances(found.files(), entry.dependencies()))))
            .orElse(null);
    if (results == null) {
      return List.of();
    }
    versionFolders().forEach(Disk::delete);
    results.files().forEach((name, text) -> Disk.write(build.resolve(name), text));
    return results.variables().stream().map(variable -> "-D" + variable).toList();
  }

  /**
   * {@code read} are the files that the configure step read, any of which may choose a compiler.
   */
  void store(List<String> read, FileHashes hashes, Stillness still) {
    Map<String, String> given = setup.apply(List.of());
    List<String> variables =
        TOOL.matcher(Disk.read(build.resolve("CMakeCache.txt")))
            .results()
            .map(MatchResult::group)
            .toList();
    Set<String> early =
        variables.stream()
            .map(variable -> variable.substring(0, variable.indexOf(':')))
            .filter(name -> !given.containsKey(name))
            .collect(Collectors.toSet());
    if (NATIVE.matcher(given.toString()).find()
        || read.stream()
            .filter(CompilerChecks::isScript)
            .map(Path::of)
            .filter(Files::isRegularFile)
            .anyMatch(script -> wouldNotice(Disk.read(script), early))) {
      return;
    }
    Map<String, String> files = new TreeMap<>();
    for (Path folder : versionFolders()) {
      Disk.children(folder, name -> name.endsWith(".cmake"))
          .forEach(file -> files.put(Disk.portable(build.relativize(file)), Disk.read(file)));
    }
    Dependencies inputs =
        Dependencies.of(
            read.stream().filter(file -> !Path.of(file).startsWith(build)).toList(),
            List.of(),
            Dependencies.Coverage.COMPLETE,
            cache.root());
    Json.remember(file(), new Results(files, variables, circumstances(files, inputs)));
    cache.store(key(), true, file(), inputs, fingerprints(hashes).ofFinished(inputs, still));
  }

  /**
   * The {@code early} variables are set before project() is called, which a script may test for.
   */
  private static boolean wouldNotice(String script, Set<String> early) {
    return NATIVE.matcher(script).find()
        || TESTED.matcher(script).results().anyMatch(match -> early.contains(match.group(1)));
  }

  private static boolean isScript(String file) {
    return file.matches(".*(CMakeLists\\.txt|\\.cmake|Presets\\.json)");
  }

  private String key() {
    return Hashes.of(List.of("compiler checks", relocated(setup.apply(List.of()))));
  }

  private String circumstances(Map<String, String> files, Dependencies read) {
    List<String> scripts =
        read.all()
            .filter(CompilerChecks::isScript)
            .map(file -> cache.root().resolve(file).toString())
            .toList();
    List<String> parts = new ArrayList<>(List.of(relocated(setup.apply(scripts))));
    for (String text : new TreeMap<>(files).values()) {
      COMPILER
          .matcher(text)
          .results()
          .forEach(match -> parts.add(Stamp.of(Path.of(match.group(1))).text()));
    }
    return Hashes.of(parts);
  }

  private String relocated(Map<String, String> settings) {
    return settings.toString().replace(Disk.portable(cache.root()), "<checkout>");
  }

  private List<Path> versionFolders() {
    return Disk.children(
        build.resolve("CMakeFiles"), name -> name.matches("\\d+\\.\\d+\\.\\d+(?!.*\\.dir$).*"));
  }

  private Fingerprints fingerprints(FileHashes hashes) {
    return new Fingerprints(cache.root(), target.workFolder(), hashes);
  }

  private Path file() {
    return target.workFolder().resolve("cmake-compilers.state");
  }
}
