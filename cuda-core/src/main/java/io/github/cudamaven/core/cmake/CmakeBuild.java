package io.github.cudamaven.core.cmake;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.SourceTree;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.compiler.ShellGuard;
import io.github.cudamaven.core.engine.Diagnostics;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.FileHashes;
import io.github.cudamaven.core.engine.Jobs;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.core.toolkit.ToolkitSearch;
import io.github.cudamaven.core.toolkit.Toolkits;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Configures and builds a CMake project for one target. */
public final class CmakeBuild {
  private static final Pattern VARIABLE = Pattern.compile("(?:\\bENV[ {]|\\$p?env\\{)\\s*(\\w+)");
  private static final Pattern PROGRESS = Pattern.compile("\\[ *\\d+(/\\d+|%)\\] .*");

  private final Machine machine;
  private final Target target;
  private final CmakeProject project;
  private final Path build;
  private final HostToolchain toolchain;
  private final FileApi api;
  private final CmakeLibraries libraries;

  public CmakeBuild(Machine machine, Target target, CmakeProject project) {
    this.machine = machine;
    this.target = target;
    this.project = project;
    build = target.workFolder().resolve("cmake");
    toolchain = HostToolchain.of(machine, target, target.compiler());
    api = new FileApi(build);
    libraries = new CmakeLibraries(target, project, build, api);
  }

  public BuildOutput build(Flags flags, Engine engine, Jobs jobs) {
    Optional<Path> cmake = machine.host().which("cmake");
    if (cmake.isEmpty()) {
      throw new CudaException(
          project.sourceFolder()
              + " has a CMakeLists.txt, but there is no cmake on PATH. Install CMake 3.20 or later"
              + " (Debian and conda-forge: cmake).");
    }
    List<Path> folders =
        Stream.concat(Stream.of(project.sourceFolder()), flags.includeFolders().stream()).toList();
    if (target instanceof Target.Cuda cuda) {
      // CMake gives nvcc absolute paths, so the project's own folder must be fit for its shell too.
      Stream.concat(Stream.of(target.project().folders().build()), folders.stream())
          .map(Disk::portable)
          .forEach(ShellGuard::checkArgument);
      Stream.of(cuda.toolkit.nvcc(), target.compiler().path()).forEach(ShellGuard::checkQuoted);
    }
    CmakeSettings given = new CmakeSettings(toolchain, flags, engine);
    given.variables.putAll(project.variables());
    return jobs.withAll(() -> build(cmake.get().toString(), given, folders, jobs.limit()));
  }

  private BuildOutput build(String cmake, CmakeSettings given, List<Path> folders, int jobs) {
    List<String> names =
        folders.stream()
            .flatMap(folder -> SourceTree.sources(folder).stream())
            .map(Path::toString)
            .distinct()
            .toList();
    Path stateFile = target.workFolder().resolve("cmake.state");
    Path cache = build.resolve("CMakeCache.txt");
    CmakeState before =
        Json.recall(stateFile, CmakeState.class)
            .filter(state -> Files.exists(cache))
            .orElse(CmakeState.NONE);
    FileHashes hashes = new FileHashes(build, before.files());
    Optional<String> anew =
        before
            .changedSetup(setup(cmake, given, before.scripts()))
            .or(() -> before.hiddenChange(hashes, names));
    Optional<String> cause = anew.or(() -> before.changedScript(hashes));
    if (cause.isEmpty() && !names.equals(before.sources())) {
      cause = Optional.of("the list of files");
    }
    names.forEach(hashes::of);
    if (cause.isPresent()) {
      machine
          .log()
          .info(
              "Configuring with CMake"
                  + (before.setup().isEmpty() ? "" : " (" + cause.get() + " changed)"));
      // The cache would keep an option's old default.
      Disk.delete(anew.isPresent() ? build : cache);
      try {
        configure(cmake, given);
      } catch (CudaException e) {
        Disk.delete(cache);
        throw e;
      }
    }
    checkToolkit();
    List<String> scripts = api.scripts();
    try {
      compile(cmake, given, jobs);
    } finally {
      // Saved after a failure too, since the objects made before it stay.
      Stream.concat(
              scripts.stream(),
              libraries.filesRead(api.targets(CmakeSettings.buildType(target))).stream())
          .filter(file -> !Path.of(file).startsWith(build))
          .forEach(hashes::of);
      Json.remember(
          stateFile,
          new CmakeState(
              setup(cmake, given, scripts),
              names,
              scripts,
              hashes.known(),
              System.currentTimeMillis()));
    }
    return libraries.collect();
  }

  private Map<String, String> setup(String cmake, CmakeSettings given, List<String> scripts) {
    Map<String, String> setup = toolchain.identity(false);
    setup.put("CMake", cmake + Stamp.of(Path.of(cmake)).text() + generator());
    setup.put("the project", project.sourceFolder() + " " + project.preset() + project.targets());
    setup.putAll(given.variables);
    List<Path> presets =
        Disk.children(project.sourceFolder(), name -> name.matches("CMake(User)?Presets\\.json"));
    presets.forEach(file -> setup.put(Disk.name(file), Hashes.of(file)));
    Set<String> read =
        new TreeSet<>(
            List.of(
                "CXXFLAGS",
                "CUDAFLAGS",
                "CMAKE_PREFIX_PATH",
                "OPTIX_ROOT",
                "OPTIX_ROOT_DIR",
                "OptiX_INSTALL_DIR"));
    Stream.concat(scripts.stream().map(Path::of), presets.stream())
        .filter(Files::isRegularFile)
        .forEach(
            file ->
                VARIABLE
                    .matcher(Disk.read(file))
                    .results()
                    .forEach(match -> read.add(match.group(1))));
    // Hashed, as a variable may hold a secret.
    read.stream()
        .filter(given.environment::containsKey)
        .forEach(
            name ->
                setup.put(
                    "the environment's " + name,
                    Hashes.of(List.of(given.environment.getOrDefault(name, "")))));
    return setup;
  }

  private String generator() {
    if (machine.host().which("ninja").isPresent()) {
      return "Ninja";
    }
    return machine.host().isWindows() ? "NMake Makefiles" : "Unix Makefiles";
  }

  private void configure(String cmake, CmakeSettings given) {
    api.ask();
    List<String> command =
        new ArrayList<>(
            List.of(
                cmake,
                "-S",
                project.sourceFolder().toString(),
                "-B",
                build.toString(),
                "-G",
                generator(),
                "--no-warn-unused-cli",
                "-Wno-dev"));
    if (project.preset() != null) {
      command.add("--preset=" + project.preset());
    }
    given.variables.forEach((name, value) -> command.add("-D" + name + "=" + value));
    ProcessResult outcome = run(command, given, "configure");
    if (!outcome.succeeded()) {
      List<String> errors =
          outcome
              .output()
              .lines()
              .dropWhile(line -> !line.contains("CMake Error"))
              .filter(line -> !line.isBlank())
              .limit(30)
              .toList();
      throw new CudaException(
          "CMake could not configure " + project.sourceFolder() + ":",
          errors.isEmpty() ? outcome.tail(30) : errors,
          "The whole log is " + log("configure") + ".");
    }
  }

  private void checkToolkit() {
    for (Map.Entry<String, Path> named : api.cudaCompilers().entrySet()) {
      ToolkitSearch search =
          new ToolkitSearch(named.getValue().toString(), List.of(), List.of(), false);
      Optional<Toolkit> used = new Toolkits(machine, search).find(VersionRequest.ANY);
      String chosen = "no toolkit";
      if (target instanceof Target.Cuda cuda) {
        if (used.isPresent() && used.get().nvcc().equals(cuda.toolkit.nvcc())) {
          continue;
        }
        chosen = cuda.toolkit + " (" + cuda.toolkit.nvcc() + ")";
      }
      String version = used.map(toolkit -> " (CUDA " + toolkit.version() + ")").orElse("");
      throw CudaException.of(
          "cuda-version: the CMake project sets %s to %s%s, but this build uses %s. Remove that"
              + " setting, or choose that toolkit with %s.",
          named.getKey(), named.getValue(), version, chosen, Option.CUDA_HOME.flag());
    }
  }

  private void compile(String cmake, CmakeSettings given, int jobs) {
    List<String> command =
        new ArrayList<>(
            List.of(
                cmake,
                "--build",
                build.toString(),
                "--config",
                CmakeSettings.buildType(target),
                "--parallel",
                Integer.toString(jobs),
                "--target"));
    project.targets().forEach(command::add);
    if (project.targets().isEmpty()) {
      command.add("all");
    }
    if (generator().equals("Ninja")) {
      command.addAll(List.of("--", "-d", "keepdepfile"));
    }
    // A library that is written outside the build folder may be another variant's.
    libraries.shipped().stream()
        .map(FileApi.CmakeTarget::artifact)
        .filter(artifact -> artifact != null && !artifact.startsWith(build))
        .forEach(artifact -> Disk.delete(requireNonNull(artifact)));
    machine.log().info("Building with " + generator());
    ProcessResult outcome = run(command, given, "build");
    Diagnostics diagnostics = new Diagnostics(build);
    // Ninja repeats a failed command, which is very long, after FAILED.
    String messages =
        outcome
            .output()
            .replaceAll("(?m)^FAILED: .*\\R.*\\R", "")
            .lines()
            .filter(
                line ->
                    !PROGRESS.matcher(line).matches()
                        && !line.matches("(ninja|g?make(\\[\\d+])?): .*|-- .*"))
            .collect(joining("\n"));
    List<String> lines = diagnostics.fresh(messages);
    if (!outcome.succeeded()) {
      throw new CudaException(
          "The CMake build failed:",
          lines.isEmpty() ? outcome.tail(20) : lines,
          "The whole log is " + log("build") + ".");
    }
    outcome
        .output()
        .lines()
        .filter(line -> PROGRESS.matcher(line).matches() && !line.contains("Built target"))
        .forEach(machine.log()::info);
    if (!lines.isEmpty()) {
      machine.log().warn(String.join("\n", lines));
    }
  }

  private ProcessResult run(List<String> command, CmakeSettings given, String name) {
    machine.log().debug(Text.join(command));
    ProcessResult outcome =
        machine.runner().run(new Command(command, project.sourceFolder(), given.environment));
    Disk.write(log(name), outcome.output());
    return outcome;
  }

  private Path log(String name) {
    return target.workFolder().resolve("cmake-" + name + ".log");
  }
}
