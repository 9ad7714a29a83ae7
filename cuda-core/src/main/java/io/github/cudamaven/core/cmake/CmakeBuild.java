package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Preloading;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.compiler.ShellGuard;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Jobs;
import io.github.cudamaven.core.engine.Ledger;
import io.github.cudamaven.core.inputs.Checkout;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.Reach;
import io.github.cudamaven.core.inputs.Stillness;
import io.github.cudamaven.core.launcher.LaunchedCompiles;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.project.UnseenInputs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds a CMake project for one target. Ninja and Make go by time stamps and by declared inputs,
 * so they decide nothing here: if anything has changed, they start from a folder that is only
 * configured. Every custom command and link then runs, and the engine supplies the objects.
 */
public final class CmakeBuild {
  private static final String LIBRARIES = "build";
  private static final String TESTS = "build tests";
  private static final Pattern PER_SHELL = Pattern.compile("_|(OLD)?PWD|SHLVL|MAVEN_CMD_LINE_ARGS");

  /** A build folder whose tests are ready to run, and the folders of the libraries in it. */
  public record Tests(Path ctest, Path folder, List<Path> libraryFolders) {}

  /**
   * @param unseen what its custom commands read, and the compilers that the engine did not run
   * @param entries what the build folder then held
   * @param copies the run-time name of each shipped library, by its file
   */
  private record Built(FilesRead unseen, Set<String> entries, Map<String, String> copies) {}

  private final Machine machine;
  private final Target target;
  private final CmakeProject project;
  private final Engine engine;
  private final Ledger ledger;
  private final Path build;
  private final HostToolchain toolchain;
  private final FileApi api;
  private final CmakeLibraries libraries;
  private final UnseenInputs unseen;

  public CmakeBuild(Machine machine, Target target, CmakeProject project, Engine engine) {
    this.machine = machine;
    this.target = target;
    this.project = project;
    this.engine = engine;
    ledger = engine.ledger();
    build = CmakeRunner.buildFolder(target);
    toolchain = HostToolchain.of(machine, target, target.compiler());
    api = new FileApi(build);
    libraries = new CmakeLibraries(target, project, build, api);
    unseen = new UnseenInputs(machine, target.project(), project.sourceFolder(), ledger);
  }

  public BuildOutput build(NativeInputs inputs, Jobs jobs) {
    Preloading.start("cmake", "launcher");
    CmakeRunner runner = runner(inputs);
    List<String> sources = inputs.files().values().stream().map(Path::toString).toList();
    // Variants may write the same files among the sources, so each takes its libraries in its turn.
    return jobs.withAll(
        () -> {
          ledger.lookAgain();
          CmakeConfigure.Configured configured =
              new CmakeConfigure(runner, api, unseen, toolchain.identity(false)).run(sources);
          List<String> named = libraries.namedTargets();
          project.builtTargets().stream()
              .filter(name -> !named.contains(name))
              .forEach(
                  name -> machine.log().info("Without CUDA, the project has no target " + name));
          Built built = reuse(LIBRARIES, runner, configured.trace(), configured.entries(), jobs);
          List<BuiltFile> more =
              new InstalledFiles(runner, inputs.sources().excludes(), api)
                  .collect(libraries.built());
          FilesRead read =
              FilesRead.of(List.of(ledger.read(LIBRARIES)), ledger.fingerprints())
                  .plus(configured.trace().configuring())
                  .plus(built.unseen())
                  .plus(FilesRead.only(more.stream().map(file -> file.path().toString()).toList()));
          // The plugin's own files have names that differ from one checkout to the next.
          read.files()
              .removeIf(
                  name -> {
                    Path file = target.project().basedir().resolve(name).normalize();
                    return file.startsWith(target.workFolder()) && !file.startsWith(build);
                  });
          return libraries.collect(built.copies(), read, more);
        });
  }

  /**
   * After {@link #build}, builds the targets that it left out. Empty if the project has no tests.
   */
  public Optional<Tests> buildTests(NativeInputs inputs, Jobs jobs) {
    if (!Disk.exists(build.resolve("CTestTestfile.cmake"))) {
      return Optional.empty();
    }
    CmakeRunner runner = runner(inputs);
    if (!libraries.namedTargets().isEmpty()) {
      Set<String> kept = ledger.last(LIBRARIES, Built.class).orElseThrow().entries();
      jobs.withAll(() -> reuse(TESTS, runner, CmakeConfigure.lastTrace(ledger), kept, jobs));
    }
    return Optional.of(
        new Tests(
            runner.cmake().resolveSibling(machine.host().executable("ctest")),
            build,
            libraries.folders()));
  }

  /** A build starts from the entries that are {@code kept}. */
  private Built reuse(
      String task, CmakeRunner runner, ConfigureTrace trace, Set<String> kept, Jobs jobs) {
    return ledger.reuse(
        task,
        Built.class,
        built -> settings(built.unseen(), runner),
        (cause, still) -> {
          machine
              .log()
              .info(
                  "Building with "
                      + runner.generator()
                      + (cause.isEmpty() ? "" : " (" + cause + ")"));
          return run(task, runner, trace, kept, jobs.limit(), still);
        });
  }

  private Map<String, String> settings(FilesRead read, CmakeRunner runner) {
    Map<String, String> settings = unseen.settings(read, false);
    if (read.unseen().containsKey(Reach.FILES)) {
      Map<String, String> environment = new TreeMap<>(runner.settings().environment);
      environment.keySet().removeIf(PER_SHELL.asMatchPredicate());
      settings.put("the environment", Hashes.of(List.of(environment.toString())));
    }
    return settings;
  }

  private Ledger.Made<Built> run(
      String task,
      CmakeRunner runner,
      ConfigureTrace trace,
      Set<String> kept,
      int jobs,
      Stillness still) {
    boolean tests = task.equals(TESTS);
    List<String> named = tests ? List.of() : libraries.namedTargets();
    List<FileApi.CmakeTarget> targets = named.isEmpty() ? libraries.all() : libraries.built();
    FilesRead read =
        trace.readBy(
            (tests ? targets : libraries.built()).stream().map(FileApi.CmakeTarget::name).toList());
    boolean programs = read.unseen().containsKey(Reach.FILES);
    reset(kept, tests ? List.of() : targets);
    unseen.ageObjects(read);

    LaunchedCompiles compiles =
        new LaunchedCompiles(toolchain, plan(runner, programs), engine, jobs);
    if (runner.build(jobs, named, tests ? Set.of() : read.written(), compiles::compile)) {
      read.unseen().put(Reach.GIT, read.unseen().getOrDefault(Reach.FILES, "the build"));
    }
    compiles.report(machine.log());
    read.written().removeAll(trackedAndUntouched(read.written(), still));
    read.written().addAll(trace.configuring().written());

    read.written().addAll(unseen.builtAmongSources(read, still));

    Path finished = Disk.write(build.resolve("cuda-maven-" + task.replace(' ', '-')), "");
    Set<String> entries = new BuildFolder(build).entries();
    BuildReads reads = new BuildReads(toolchain, build, entries, targets, compiles.compiled());
    if (programs || compiles.passedAnyOn() || reads.hasOtherObjects()) {
      ledger.lookAgain();
      reads.addListed(runner.headersRead(), api.implicitIncludeFolders());
      read.unseen().putIfAbsent(Reach.FILES, "a compiler that CMake runs itself");
    }
    Map<String, String> copies = tests ? Map.of() : libraries.copy();
    List<Path> outputs = new ArrayList<>(List.of(finished));
    copies.values().forEach(name -> outputs.add(libraries.copyNamed(name)));
    return new Ledger.Made<>(
        new Built(read, entries, copies), reads.all(unseen.heldStill(read, still)), outputs);
  }

  /** A tracked file that a command names as its output is an input, unless that command has run. */
  private Set<String> trackedAndUntouched(Set<String> outputs, Stillness still) {
    Project module = target.project();
    List<Path> untouched =
        outputs.stream()
            .map(Path::of)
            .filter(file -> Disk.exists(file) && still.heldStill(file))
            .toList();
    return untouched.isEmpty()
        ? Set.of()
        : new Checkout(machine, module.folders().root())
            .tracked(module.basedir()).orElse(List.of()).stream()
                .filter(untouched::contains)
                .map(Path::toString)
                .collect(Collectors.toSet());
  }

  private LaunchedCompiles.Plan plan(CmakeRunner runner, boolean programs) {
    Path commands = build.resolve("compile_commands.json");
    return new LaunchedCompiles.Plan(
        build,
        Predicate.not(new BuildFolder(build)::isFetched),
        runner.settings().environment,
        api.compilers(),
        api.implicitIncludeFolders(),
        Disk.exists(commands) ? Disk.read(commands).split("\"file\":", -1).length - 1 : 0,
        programs);
  }

  /** Removes what earlier builds made, with the libraries that they wrote among the sources. */
  private void reset(Set<String> kept, List<FileApi.CmakeTarget> targets) {
    new BuildFolder(build).keepOnly(kept);
    for (FileApi.CmakeTarget each : targets) {
      if (each.artifact() != null
          && each.type().endsWith("LIBRARY")
          && !each.artifact().startsWith(build)) {
        // A library with a version is a link.
        Disk.delete(Disk.real(each.artifact()));
        Disk.delete(each.artifact());
      }
    }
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
}
