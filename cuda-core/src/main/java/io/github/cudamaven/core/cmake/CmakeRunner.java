package io.github.cudamaven.core.cmake;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.engine.Diagnostics;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Runs CMake's two steps, and turns their output into progress, warnings and errors. */
record CmakeRunner(
    Machine machine, Target target, CmakeProject project, Path cmake, CmakeSettings settings) {
  private static final Pattern PROGRESS = Pattern.compile("\\[ *\\d+(/\\d+|%)\\] .*");

  Path buildFolder() {
    return target.workFolder().resolve("cmake");
  }

  String generator() {
    if (machine.host().which("ninja").isPresent()) {
      return "Ninja";
    }
    return machine.host().isWindows() ? "NMake Makefiles" : "Unix Makefiles";
  }

  /** {@code known} are cache entries from {@link CompilerChecks}. */
  void configure(Path trace, List<String> known) {
    List<String> arguments = new ArrayList<>(List.of("-S", project.sourceFolder().toString()));
    arguments.addAll(
        List.of(
            "-B", buildFolder().toString(), "-G", generator(), "--no-warn-unused-cli", "-Wno-dev"));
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

  /** Removes what a custom command that is gone once made. Only Ninja knows that. */
  void deleteDeadOutputs() {
    if (generator().equals("Ninja")) {
      run(
          new ArrayList<>(List.of("--build", buildFolder().toString(), "--", "-t", "cleandead")),
          "clean",
          Map.of());
    }
  }

  /** With no targets, it builds all. {@code due} are the compiles that are known to come. */
  void build(int jobs, List<String> targets, Collection<CompileCommand> due) {
    List<String> arguments = new ArrayList<>(List.of("--build", buildFolder().toString()));
    arguments.addAll(
        List.of(
            "--config",
            CmakeSettings.buildType(target),
            "--parallel",
            Integer.toString(jobs),
            "--target"));
    arguments.addAll(targets.isEmpty() ? List.of("all") : targets);
    if (generator().equals("Ninja")) {
      arguments.addAll(List.of("--", "-d", "keepdepfile"));
    }
    machine.log().info("Building with " + generator());
    ProcessResult result = run(arguments, "build", CompileLauncher.threads(target, due, jobs));
    // Ninja repeats a failed command, which is very long, after FAILED.
    String messages =
        result
            .output()
            .replaceAll("(?m)^FAILED: .*\\R.*\\R", "")
            .lines()
            .filter(line -> !PROGRESS.matcher(line).matches())
            .filter(line -> !line.matches("(ninja|g?make(\\[\\d+])?): .*|-- .*"))
            .collect(joining("\n"));
    List<String> lines = new Diagnostics(buildFolder()).fresh(messages);
    if (!result.succeeded()) {
      throw new CudaException(
          "The CMake build failed:",
          lines.isEmpty() ? result.tail(20) : lines,
          "The whole log is " + log("build") + ".");
    }

    if (!lines.isEmpty()) {
      machine.log().warn(String.join("\n", lines));
    }
  }

  private ProcessResult run(List<String> arguments, String name, Map<String, String> variables) {
    Map<String, String> environment = new HashMap<>(settings.environment);
    environment.putAll(variables);
    arguments.add(0, cmake.toString());
    machine.log().debug(Text.join(arguments));
    ProcessResult result =
        machine
            .runner()
            .run(
                new Command(arguments, project.sourceFolder(), environment),
                line -> {
                  if (name.equals("build")
                      && PROGRESS.matcher(line).matches()
                      && !line.contains("Built target")) {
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
