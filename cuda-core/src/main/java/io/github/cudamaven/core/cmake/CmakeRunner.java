package io.github.cudamaven.core.cmake;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.engine.Diagnostics;
import io.github.cudamaven.core.engine.Ledger;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.launcher.CompileServer;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs CMake's two steps, and turns their output into progress, warnings and errors. */
record CmakeRunner(
    Machine machine, Target target, CmakeProject project, Path cmake, CmakeSettings settings) {
  private static final Pattern PROGRESS = Pattern.compile("\\[ *\\d+(/\\d+|%)\\] .*");

  static Path buildFolder(Target target) {
    return target.workFolder().resolve(Ledger.RELOCATED);
  }

  String generator() {
    if (machine.host().which("ninja").isPresent()) {
      return "Ninja";
    }
    return machine.host().isWindows() ? "NMake Makefiles" : "Unix Makefiles";
  }

  /**
   * {@code known} are cache entries from {@link CompilerChecks}. Returns whether git was asked
   * about the checkout.
   */
  boolean configure(Path trace, List<String> known) {
    List<String> arguments = new ArrayList<>(List.of("-S", project.sourceFolder().toString()));
    arguments.addAll(
        List.of(
            "-B",
            buildFolder(target).toString(),
            "-G",
            generator(),
            "--no-warn-unused-cli",
            "-Wno-dev"));
    arguments.addAll(ConfigureTrace.arguments(trace));
    arguments.addAll(known);
    if (project.preset() != null) {
      // A preset for Visual Studio names a platform and a toolset, which other generators refuse.
      arguments.addAll(List.of("--preset=" + project.preset(), "-A", "", "-T", ""));
    }
    settings.variables.forEach((name, value) -> arguments.add("-D" + name + "=" + value));
    ProcessResult result = run(arguments, "configure", Map.of());
    if (!result.succeeded()) {
      List<String> errors =
          result
              .output()
              .lines()
              .dropWhile(line -> !line.contains("CMake Error"))
              .filter(line -> !line.isBlank())
              .limit(30)
              .toList();
      throw new CudaException(
          "CMake could not configure " + project.sourceFolder() + ":",
          errors.isEmpty() ? result.tail(30) : errors,
          architectureAdvice(result.output()) + "The whole log is " + log("configure") + ".");
    }
    return ranGit();
  }

  private String architectureAdvice(String output) {
    boolean suffixed =
        settings.variables.getOrDefault("CMAKE_CUDA_ARCHITECTURES", "").matches(".*\\d[af]-.*");
    return suffixed && output.contains("is not one of the following")
        ? "This CMake is too old for architectures such as 90a and 100f. Install the newest CMake,"
            + " or take those out of "
            + Option.ARCHITECTURES
            + ".\n"
        : "";
  }

  /** The headers that Ninja has noted for the compiles that it ran itself. */
  List<String> headersRead() {
    return !generator().equals("Ninja")
        ? List.of()
        : run(
                List.of("--build", buildFolder(target).toString(), "--", "-t", "deps"),
                "headers",
                Map.of())
            .output()
            .lines()
            .filter(line -> line.startsWith("    "))
            .map(String::strip)
            .distinct()
            .toList();
  }

  /**
   * With no targets, it builds all. The files that are {@code written} among the sources count as
   * out of date. Returns whether git was asked about the checkout.
   */
  boolean build(
      int jobs,
      List<String> targets,
      Set<String> written,
      Predicate<CompileServer.Request> compiler) {
    List<String> arguments = new ArrayList<>(List.of("--build", buildFolder(target).toString()));
    arguments.addAll(
        List.of(
            "--config",
            CmakeSettings.buildType(target),
            "--parallel",
            Integer.toString(jobs),
            "--target"));
    arguments.addAll(targets.isEmpty() ? List.of("all") : targets);
    ProcessResult result;
    if (CompileServer.isAvailable(machine)) {
      try (CompileServer server = new CompileServer(machine, compiler)) {
        Map<String, String> variables = server.environment(target);
        variables.put("MAKEFILES", outdated(written, server.folder()).toString());
        result = run(arguments, "build", variables);
        server.throwFailure();
      }
    } else {
      result = run(arguments, "build", Map.of());
    }
    // Ninja repeats a failed command, which is very long, after FAILED.
    String messages =
        result
            .output()
            .replaceAll("(?m)^FAILED: .*\\R.*\\R", "")
            .lines()
            .filter(line -> !PROGRESS.matcher(line).matches())
            .filter(line -> !line.matches("(ninja|g?make(\\[\\d+])?): .*|-- .*"))
            .collect(joining("\n"));
    List<String> lines = new Diagnostics(buildFolder(target)).fresh(messages);
    if (!result.succeeded()) {
      throw new CudaException(
          "The CMake build failed:",
          lines.isEmpty() ? result.tail(20) : lines,
          "The whole log is " + log("build") + ".");
    }

    if (!lines.isEmpty()) {
      machine.log().warn(String.join("\n", lines));
    }
    return ranGit();
  }

  /** Ninja remakes whatever is not in its log. For Make, each file comes to depend on a new one. */
  private static Path outdated(Set<String> files, Path folder) {
    Path rules = folder.resolve("outdated.mk");
    return Disk.write(
        rules,
        files.stream()
            .filter(file -> file.matches("[^:;=%*\\\\]*"))
            .map(file -> Depfile.write(file, List.of(rules.toString())))
            .collect(joining()));
  }

  /** Git notes each work tree that it opens, whichever script has started it. */
  private boolean ranGit() {
    String checkout = " worktree " + Disk.portable(target.project().folders().root());
    return Disk.exists(log("git"))
        && Disk.read(log("git"))
            .lines()
            .anyMatch(
                line ->
                    line.contains(checkout)
                        && !line.contains(
                            " worktree " + Disk.portable(Disk.real(buildFolder(target)))));
  }

  ProcessResult run(List<String> words, String name, Map<String, String> variables) {
    Map<String, String> environment = new HashMap<>(settings.environment);
    environment.putAll(variables);
    environment.put("GIT_TRACE2", log("git").toString());
    Disk.delete(log("git"));
    List<String> arguments = Stream.concat(Stream.of(cmake.toString()), words.stream()).toList();
    machine.log().debug(Text.join(arguments));
    ProcessResult result =
        machine
            .runner()
            .run(
                new Command(arguments, project.sourceFolder(), environment),
                line -> {
                  if (name.equals("build")
                      && PROGRESS.matcher(line).matches()
                      // The engine reports the compiles.
                      && !line.contains("Built target")
                      && !(CompileServer.isAvailable(machine)
                          && line.matches(".*] Building \\w+ object .*"))) {
                    machine.log().info(line);
                  }
                });
    Disk.write(log(name), result.output());
    return result;
  }

  private Path log(String name) {
    return target.workFolder().resolve("cmake-" + name + ".log");
  }
}
