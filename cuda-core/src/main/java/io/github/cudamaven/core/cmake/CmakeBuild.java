package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.compiler.ShellGuard;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Jobs;
import io.github.cudamaven.core.inputs.FileHashes;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.Fingerprints;
import io.github.cudamaven.core.inputs.Glob;
import io.github.cudamaven.core.inputs.Stillness;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.core.toolkit.ToolkitSearch;
import io.github.cudamaven.core.toolkit.Toolkits;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Configures and builds a CMake project for one target. */
public final class CmakeBuild {
  private static final Pattern VARIABLE = Pattern.compile("(?:\\bENV[ {]|\\$p?env\\{)\\s*(\\w+)");

  private final Machine machine;
  private final Target target;
  private final CmakeProject project;
  private final Path build;
  private final HostToolchain toolchain;
  private final Path stateFile;
  private final FileApi api;
  private final CmakeLibraries libraries;

  private final Path root;
  private final CheckoutCache cache;
  private final Engine engine;

  public CmakeBuild(Machine machine, Target target, CmakeProject project, Engine engine) {
    this.engine = engine;
    root = target.project().folders().root();
    cache = new CheckoutCache(engine.cache(), root);
    this.machine = machine;
    this.target = target;
    this.project = project;
    build = target.workFolder().resolve("cmake");
    toolchain = HostToolchain.of(machine, target, target.compiler());
    stateFile = target.workFolder().resolve("cmake.state");
    api = new FileApi(build);
    libraries = new CmakeLibraries(target, project, build, api);
  }

  /** A build folder whose tests are ready to run, and the folders of the libraries in it. */
  public record Tests(Path ctest, Path folder, List<Path> libraryFolders) {}

  public BuildOutput build(NativeInputs inputs, Jobs jobs) {
    FilesRead read = build(runner(inputs), inputs, jobs, false);
    List<BuiltFile> more =
        new InstalledFiles(target, project, inputs.sources().excludes(), api, machine.log())
            .collect(libraries.built());
    return libraries.collect(
        read.plus(FilesRead.only(more.stream().map(file -> file.path().toString()).toList())),
        more);
  }

  /**
   * After {@link #build}, builds the targets that it left out. Empty if the project has no tests.
   */
  public Optional<Tests> buildTests(NativeInputs inputs, Jobs jobs) {
    if (!Files.exists(build.resolve("CTestTestfile.cmake"))) {
      return Optional.empty();
    }
    CmakeRunner runner = runner(inputs);
    if (!libraries.namedTargets().isEmpty()) {
      build(runner, inputs, jobs, true);
    }
    return Optional.of(
        new Tests(
            runner.cmake().resolveSibling(machine.host().executable("ctest")),
            build,
            libraries.folders()));
  }

  private FilesRead build(CmakeRunner runner, NativeInputs inputs, Jobs jobs, boolean everyTarget) {
    List<String> sources = inputs.files().values().stream().map(Path::toString).toList();
    return jobs.withAll(
        () -> compile(runner, configure(runner, sources), sources, jobs.limit(), everyTarget));
  }

  private CmakeRunner runner(NativeInputs inputs) {
    Flags flags = inputs.sources().flags();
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
    project
        .variables()
        .forEach(
            (name, value) ->
                given.variables.put(
                    name,
                    value.replace("{hasCuda}", target instanceof Target.Cuda ? "ON" : "OFF")));
    return new CmakeRunner(machine, target, project, cmake.get(), given);
  }

  /** Returns the state of a build folder that is configured as it would be from nothing. */
  private CmakeState configure(CmakeRunner runner, List<String> sources) {
    Path cacheFile = build.resolve("CMakeCache.txt");
    CmakeState before =
        Files.exists(cacheFile) ? Json.recall(stateFile, CmakeState.class).orElse(null) : null;
    FileHashes hashes = hashes(before == null ? Map.of() : before.files());
    String cause = "";
    // An interrupted Make may have left half an object, which it would take for a whole one.
    if (before != null && (before.running() == 0 || runner.generator().equals("Ninja"))) {
      CmakeState.Configured last = before.configured();
      Optional<String> outdated =
          before.outdatedBy(
              setup(runner, last.scripts()), hashes, stateFile.toFile().lastModified());
      if (outdated.isEmpty() && last.fingerprint().equals(fingerprint(last, sources, hashes))) {
        return before;
      }
      String changed =
          last.filesRead()
              .filter(hashes::changed)
              .map(file -> new File(file).getName())
              .findFirst()
              .orElse("the list of files");
      cause = " (" + outdated.orElse(changed) + " changed)";
      before = outdated.isEmpty() ? before : null;
    } else {
      before = null;
    }
    machine.log().info("Configuring with CMake" + cause);
    // The state goes first, so that no interrupt leaves it describing another folder.
    Disk.delete(stateFile);
    // The cache would keep an option's old default.
    Disk.delete(before == null ? build : cacheFile);
    CmakeState.Configured configured =
        configureAnew(runner, sources, before == null ? List.of() : before.configured().made());
    if (before != null) {
      runner.deleteDeadOutputs();
    }
    return before == null
        ? new CmakeState(configured, hashes.all(), Map.of(), 0, 0)
        : new CmakeState(configured, before.files(), before.outputs(), before.running(), 0);
  }

  private CmakeState.Configured configureAnew(
      CmakeRunner runner, List<String> sources, List<String> madeBefore) {
    ConfiguredFiles files = new ConfiguredFiles(Disk.folder(build), madeBefore);
    long start = System.currentTimeMillis();
    // A project may turn this off, and must not leave the commands of its old settings behind.
    Disk.delete(build.resolve("compile_commands.json"));
    api.ask();
    CompilerChecks checks =
        new CompilerChecks(cache, target, build, scripts -> setupWithPath(runner, scripts));
    boolean cached = !machine.host().isWindows();
    List<String> known = cached ? checks.restore(hashes(Map.of())) : List.of();
    ConfigureTrace trace = configureWith(runner, known);
    checkToolkit();
    List<String> scripts = api.scripts();
    CmakeState.Configured read =
        new CmakeState.Configured(
            setup(runner, scripts), scripts, trace, files.finish(), Fingerprints.UNKNOWN);
    FileHashes hashes = hashes(Map.of());
    String fingerprint = fingerprint(read, sources, hashes);
    Stillness still = since(start, trace);
    if (cached && known.isEmpty() && trace.tools().isEmpty()) {
      checks.store(read.filesRead().toList(), hashes, still);
    }
    boolean steady =
        Stream.concat(read.filesRead(), trace.globs().stream().map(Glob::folder))
            .map(Path::of)
            .allMatch(path -> path.startsWith(build) || still.heldStill(path));
    return steady
        ? new CmakeState.Configured(read.setup(), scripts, trace, read.made(), fingerprint)
        : read;
  }

  /** Starts again without the {@code known} compiler checks if they may have been in the way. */
  private ConfigureTrace configureWith(CmakeRunner runner, List<String> known) {
    Path traceFile = build.resolve("trace.json");
    try {
      runner.configure(traceFile, known);
      ConfigureTrace trace = ConfigureTrace.read(traceFile, api.scripts(), build);
      Disk.delete(traceFile);
      if (known.isEmpty() || trace.tools().isEmpty()) {
        return trace;
      }
    } catch (CudaException e) {
      if (known.isEmpty()) {
        throw e;
      }
    }
    Disk.delete(build.resolve("CMakeCache.txt"));
    return configureWith(runner, List.of());
  }

  private FileHashes hashes(Map<String, FileHashes.Known> earlier) {
    return new FileHashes(root, earlier, new FileHashes.Relocation(build, root), null);
  }

  /** A project may write among its sources, which is no edit. */
  private Stillness since(long startMillis, ConfigureTrace trace) {
    Stream<Path> artifacts =
        libraries.built().stream().map(FileApi.CmakeTarget::artifact).filter(Objects::nonNull);
    return new Stillness(root, target.workFolder(), startMillis, true)
        .besides(Stream.concat(trace.written().stream().map(Path::of), artifacts).toList());
  }

  /** The list of sources counts too, as CMake code may ask whether a file exists. */
  private String fingerprint(
      CmakeState.Configured configured, List<String> sources, FileHashes hashes) {
    List<String> parts = new ArrayList<>(sources);
    parts.removeAll(configured.trace().written());
    configured.filesRead().map(hashes::of).forEach(parts::add);
    for (Glob glob : configured.trace().globs()) {
      glob.matches(target.project().folders().build()).forEach(file -> parts.add(file.toString()));
    }
    return Hashes.of(parts);
  }

  private FilesRead compile(
      CmakeRunner runner, CmakeState state, List<String> sources, int jobs, boolean everyTarget) {
    CmakeState.Configured configured = state.configured();
    FileHashes hashes = hashes(state.files());
    CachedObjects cached = new CachedObjects(toolchain, cache, build);
    cached.discardUnchecked();
    Stream.concat(configured.filesRead(), configured.commandFiles()).forEach(hashes::of);
    ObjectInputs objects = new ObjectInputs(toolchain.target, build, sources);
    CmakeOutputs outputs = new CmakeOutputs(toolchain, api, build, hashes, objects);
    // What an interrupted build finished is as good as any other output.
    Map<String, String> known =
        outputs.deleteOutdated(
            state.running() == 0
                ? state.outputs()
                : outputs.record(state.outputs(), since(state.running(), configured.trace())));
    // A library that is written outside the build folder may be another variant's.
    for (FileApi.CmakeTarget each : libraries.shipped()) {
      if (each.artifact() != null
          && !each.artifact().startsWith(build)
          && !state.outputs().containsKey(CmakeOutputs.key(each.artifact()))) {
        CmakeOutputs.delete(each.artifact());
      }
    }
    long start = System.currentTimeMillis();
    long since = state.uncachedSince() == 0 ? start : state.uncachedSince();
    Json.remember(stateFile, new CmakeState(configured, hashes.all(), known, start, since));
    List<String> targets = everyTarget ? List.of() : libraries.namedTargets();
    project.builtTargets().stream()
        .filter(name -> !everyTarget && !targets.contains(name))
        .forEach(name -> machine.log().info("Without CUDA, the project has no target " + name));
    List<String> built = libraries.built().stream().map(FileApi.CmakeTarget::name).toList();
    Map<Path, CompileCommand> due =
        cached.offer(targets.isEmpty() ? targets : built, outputs.fingerprints, jobs);
    // A target that is excluded from "all" has commands, and never an object.
    due.keySet()
        .removeIf(
            object -> !CachedObjects.isOf(built, object) && !Files.exists(Path.of(object + ".d")));
    CudaException failure;
    FileHashes after;
    do {
      failure = null;
      try {
        runner.build(jobs, targets, due.values());
      } catch (CudaException e) {
        // The objects that were made before the failure stay.
        failure = e;
      }
      after = hashes(hashes.all());
      outputs = new CmakeOutputs(toolchain, api, build, after, objects);
    } while (cached.discardWrong(outputs.fingerprints));
    objects.save();
    Map<String, String> made =
        outputs.record(outputs.adding(known, cached.checked()), since(start, configured.trace()));
    FilesRead read = outputs.filesRead(targets.isEmpty() ? List.of() : libraries.leftOut());
    // The hashes from before the build win, so that an edit during it is seen by the next.
    Map<String, FileHashes.Known> files = after.all();
    files.putAll(hashes.all());
    Json.remember(
        stateFile, new CmakeState(configured, files, made, 0, failure == null ? 0 : since));
    if (failure != null) {
      throw failure;
    }
    // A killed compiler may leave half an object, so what a failed build made waits until Ninja or
    // Make has accepted it.
    Predicate<Path> waiting =
        file ->
            since < start
                && Stamp.of(file).changedMillis() >= since
                && CachedObjects.isOf(built, file);
    cached.store(outputs.newlyMade(known, made, waiting), jobs);
    Set<String> byCmake = new HashSet<>(configured.trace().readBy(built));
    configured.filesRead().forEach(byCmake::add);
    presets().stream()
        .filter(file -> file.endsWith("CMakePresets.json"))
        .forEach(file -> byCmake.add(file.toString()));
    return read.plus(
        new FilesRead(
            byCmake,
            Set.of(),
            Set.of(),
            configured.trace().globs(),
            configured.trace().written(),
            false));
  }

  private List<Path> presets() {
    return project.preset() == null
        ? List.of()
        : Disk.children(project.sourceFolder(), name -> name.matches("CMake(User)?Presets\\.json"));
  }

  /** CMake looks for the archiver and the other tools on PATH, and records the machine's GPUs. */
  private Map<String, String> setupWithPath(CmakeRunner runner, List<String> scripts) {
    Map<String, String> setup = setup(runner, scripts);
    for (Path gpu : Disk.children(machine.host().root().resolve("proc/driver/nvidia/gpus"))) {
      setup.put(
          Disk.name(gpu), Disk.read(gpu.resolve("information")).lines().findFirst().orElse(""));
    }
    Stream.of("PATH", "CC", "CFLAGS", "CMAKE_TOOLCHAIN_FILE", "CUDA_VISIBLE_DEVICES")
        .forEach(name -> setup.put(name, runner.settings().environment.getOrDefault(name, "")));
    return setup;
  }

  private Map<String, String> setup(CmakeRunner runner, List<String> scripts) {
    CmakeSettings given = runner.settings();
    Map<String, String> setup = toolchain.identity(false);
    setup.put("CMake", runner.cmake() + Stamp.of(runner.cmake()).text() + runner.generator());
    setup.put("the project", project.sourceFolder() + " " + project.preset() + project.targets());
    setup.putAll(given.variables);
    List<Path> presets = presets();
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

  private void checkToolkit() {
    for (Map.Entry<String, Path> named : api.cudaCompilers().entrySet()) {
      ToolkitSearch search = ToolkitSearch.at(named.getValue().toString());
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
}
