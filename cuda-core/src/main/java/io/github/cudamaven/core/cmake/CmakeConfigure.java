package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.engine.Ledger;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.Reach;
import io.github.cudamaven.core.inputs.Stillness;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.project.UnseenInputs;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.core.toolkit.ToolkitSearch;
import io.github.cudamaven.core.toolkit.Toolkits;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a build folder configured as it would be from nothing. If anything that the configure step
 * read has changed, the folder is made anew. If the step asked questions whose answers may change
 * with no known file, it is run again, and must give the same result.
 */
final class CmakeConfigure {
  private static final String TASK = "configure";
  private static final Dependencies UNKNOWN =
      new Dependencies(List.of(), List.of(), List.of(), Dependencies.Coverage.INCOMPLETE);
  // The variables that CMake and its modules read. A project that reads others is asked again.
  private static final Pattern VARIABLE =
      Pattern.compile("CMAKE_.*|CC|CXX|ASM|.*FLAGS|CUDA(?!_MAVEN).*|PATH|JAVA_HOME");

  /**
   * A build folder as the configure step left it.
   *
   * @param entries the files and folders in it, by their relative paths
   * @param courseAgain the course that the same step takes once its own files are there, if that is
   *     known
   * @param downloadedFor a hash of all that decides what is in FetchContent's sources
   */
  record Configured(
      ConfigureTrace trace, Set<String> entries, String courseAgain, String downloadedFor) {}

  private final Machine machine;
  private final Target target;
  private final CmakeRunner runner;
  private final FileApi api;
  private final Ledger ledger;
  private final UnseenInputs unseen;
  private final Path build;
  private final Map<String, String> setup;
  private @Nullable Configured before;
  private String courseAgain = "";

  CmakeConfigure(CmakeRunner runner, FileApi api, UnseenInputs unseen, Map<String, String> tools) {
    this.runner = runner;
    this.api = api;
    this.unseen = unseen;
    machine = runner.machine();
    target = runner.target();
    ledger = unseen.ledger();
    build = CmakeRunner.buildFolder(target);
    setup = setup(tools);
  }

  /** The list of {@code sources} counts too, as CMake looks for a file under several names. */
  Configured run(Collection<String> sources) {
    before = ledger.last(TASK, Configured.class).orElse(null);
    Configured configured = reuse(sources);
    if (configured.trace().repeatedFor().isEmpty()) {
      return configured;
    }
    // No file decides the answers, so this task is never up to date.
    Ledger.Task<Boolean> asking =
        (cause, still) ->
            new Ledger.Made<>(ledger.ran(TASK) || isTheSameAgain(configured), UNKNOWN, List.of());
    if (!ledger.reuse("answers", Boolean.class, Map.of(), asking)) {
      ledger.forget(TASK);
    }
    return ledger.ran(TASK) ? configured : reuse(sources);
  }

  static ConfigureTrace lastTrace(Ledger ledger) {
    return ledger.last(TASK, Configured.class).orElseThrow().trace();
  }

  private Configured reuse(Collection<String> sources) {
    return ledger.reuse(
        TASK,
        Configured.class,
        configured -> {
          Map<String, String> settings = new LinkedHashMap<>(setup);
          FilesRead read = configured.trace().configuringAlone();
          settings.putAll(unseen.settings(read, false));
          settings.put(
              "the list of sources",
              Hashes.of(sources.stream().filter(file -> !read.written().contains(file)).toList()));
          settings.put(
              "CMakeCache.txt",
              String.valueOf(Disk.exists(build.resolve("CMakeCache.txt")) && api.hasAnswered()));
          return settings;
        },
        this::anew);
  }

  private Ledger.Made<Configured> anew(String cause, Stillness still) {
    machine.log().info("Configuring with CMake" + (cause.isEmpty() ? "" : " (" + cause + ")"));
    BuildFolder folder = new BuildFolder(build);
    if (before == null
        || before.trace().downloads() == ConfigureTrace.Downloads.NONE
        || !before.downloadedFor().equals(downloadedFor(before.trace()))) {
      folder.deleteFetched();
    }
    if (before != null) {
      unseen.ageObjects(before.trace().configuring());
    }
    ConfigureTrace trace = configure(() -> folder.keepOnly(Set.of()));
    ledger.lookAgain();
    trace.configuring().written().addAll(unseen.builtAmongSources(trace.configuring(), still));
    checkToolkit();
    Set<String> entries = folder.entries();
    // If it finds from nothing what it found before, then so did the run that took another course.
    String again =
        before == null || !before.trace().course().equals(trace.course())
            ? ""
            : courseAgain.isEmpty() ? before.courseAgain() : courseAgain;
    boolean steady = unseen.heldStill(trace.configuringAlone(), still);
    return new Ledger.Made<>(
        new Configured(trace, entries, again, downloadedFor(trace)),
        steady ? Dependencies.NONE : UNKNOWN,
        folder.results(entries));
  }

  /**
   * The CMake files and what they name. A patch is a program, but edits to sources must not count.
   */
  private String downloadedFor(ConfigureTrace trace) {
    if (trace.downloads() == ConfigureTrace.Downloads.NONE) {
      return "";
    }
    FilesRead read = trace.configuringAlone();
    read.globs().clear();
    if (trace.downloads() == ConfigureTrace.Downloads.PLAIN) {
      read.unseen().clear();
    }
    return Hashes.of(
        List.of(unseen.settings(read, true).toString(), runner.project().variables().toString()));
  }

  /** In the folder as it is, so that nothing is built again. The ledger then compares the files. */
  private boolean isTheSameAgain(Configured configured) {
    machine.log().info("Asking CMake again, for " + configured.trace().repeatedFor());
    try {
      courseAgain = configure(() -> Disk.delete(build.resolve("CMakeCache.txt"))).course();
      return courseAgain.equals(configured.trace().course())
          || courseAgain.equals(configured.courseAgain());
    } catch (CudaException e) {
      machine.log().debug(e.getMessage());
      return false;
    } finally {
      ledger.lookAgain();
    }
  }

  /** Runs CMake after {@code clearing}, and once more if the cached checks were not its own. */
  private ConfigureTrace configure(Runnable clearing) {
    CompilerChecks checks = new CompilerChecks(machine, target.project(), build, setup);
    clearing.run();
    List<String> known = checks.restore();
    if (!known.isEmpty()) {
      try {
        ConfigureTrace trace = trace(known);
        if (checks.fit(trace)) {
          return trace;
        }
      } catch (CudaException e) {
        machine.log().debug(e.getMessage());
      }
      clearing.run();
    }
    ConfigureTrace trace = trace(List.of());
    checks.store(trace);
    return trace;
  }

  private ConfigureTrace trace(List<String> known) {
    Path file = target.workFolder().resolve("cmake-trace.json");
    api.ask();
    boolean ranGit = runner.configure(file, known);
    Project project = target.project();
    List<Path> scripts =
        Stream.concat(api.scripts().stream().map(Path::of), presets().stream())
            .map(Path::normalize)
            .toList();
    Predicate<Path> isOwn =
        script ->
            project.folders().owns(script)
                || (script.startsWith(runner.project().sourceFolder())
                    && !script.startsWith(project.workFolder()));
    ConfigureTrace trace =
        new TraceReader(project, build, scripts, isOwn, runner.settings().projectInclude())
            .read(file);
    Disk.delete(file);
    FilesRead read =
        trace
            .configuring()
            .plus(
                FilesRead.only(
                    scripts.stream()
                        .filter(script -> !script.endsWith("CMakeUserPresets.json"))
                        .map(Path::toString)
                        .toList()));

    api.targets(CmakeSettings.buildType(target)).stream()
        .map(FileApi.CmakeTarget::artifact)
        .filter(artifact -> artifact != null && !artifact.startsWith(build))
        .forEach(artifact -> read.written().add(artifact.toString()));
    if (ranGit || read.files().stream().anyMatch(name -> name.contains("/.git/"))) {
      read.unseen().put(Reach.GIT, read.unseen().getOrDefault(Reach.FILES, trace.repeatedFor()));
    }
    // The trace shows neither which variables were read nor what a preset included.
    String asking =
        scripts.stream()
            .filter(
                script ->
                    script.endsWith("CMakePresets.json")
                        || (Disk.isFile(script) && Disk.holds(script, "ENV{")))
            .map(project::argument)
            .findFirst()
            .orElse("");
    boolean hidesSettings =
        presets().stream().anyMatch(preset -> Disk.holds(preset, "\"include\"", "env{"));
    return new ConfigureTrace(
        trace.repeatedFor().isEmpty() ? asking : trace.repeatedFor(),
        read,
        trace.commands(),
        trace.downloads(),
        trace.course(),
        hidesSettings ? "" : trace.courseToChecks());
  }

  private List<Path> presets() {
    return runner.project().preset() == null
        ? List.of()
        : Disk.children(
            runner.project().sourceFolder(), name -> name.matches("CMake(User)?Presets\\.json"));
  }

  /**
   * All that CMake is given. A folder's stamp tells when a tool or a library in it comes or goes.
   */
  private Map<String, String> setup(Map<String, String> tools) {
    CmakeSettings given = runner.settings();
    CmakeProject project = runner.project();
    Map<String, String> settings = new LinkedHashMap<>(tools);
    settings.put("CMake", runner.cmake() + Stamp.of(runner.cmake()).text() + runner.generator());
    settings.put(
        "the project", project.sourceFolder() + " " + project.preset() + project.targets());
    settings.putAll(given.variables);
    presets().forEach(file -> settings.put(Disk.name(file), Hashes.of(file)));
    List<Path> folders = new ArrayList<>(machine.host().searchPath());
    folders.add(machine.host().javaHome().resolve("lib"));
    if (target instanceof Target.Cuda cuda) {
      folders.addAll(cuda.toolkit.libraryFolders());
      folders.addAll(cuda.toolkit.includeFolders());
    }
    settings.put(
        "an installed tool",
        Hashes.of(folders.stream().map(folder -> Stamp.of(folder).text()).toList()));
    // Hashed, as a variable may hold a secret.
    given.environment.forEach(
        (name, value) -> {
          if (VARIABLE.matcher(name).matches()) {
            settings.put(
                "the environment's " + name,
                Hashes.of(
                    List.of(value.replace(target.project().folders().root().toString(), ""))));
          }
        });
    return settings;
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
