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
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps a build folder configured as it would be from nothing. If anything that the configure step
 * read has changed, the folder is made anew. If the step asked questions whose answers may change
 * with no known file, it is run again, and must give the same result.
 */
final class CmakeConfigure {
  private static final String TASK = "configure";
  // The variables that CMake and its modules read. A project that reads others is asked again.
  private static final Pattern VARIABLE =
      Pattern.compile("CMAKE_.*|CC|CXX|ASM|.*FLAGS|CUDA(?!_MAVEN).*|PATH|JAVA_HOME");
  // FetchContent's sources, with the stamps of their downloads.
  private static final Pattern DOWNLOADED =
      Pattern.compile("(_deps/[^/]+-(src|subbuild|tmp)|CMakeFiles/fc-\\w+)(/.*)?");
  // What two runs with the same result write differently, and what Make writes to.
  private static final Pattern VARYING =
      Pattern.compile(
          "CMakeCache\\.txt|CMakeFiles/(\\d+\\.\\d[^/]*/.*|CMake[^/]*\\.(log|yaml)|Makefile\\.cmake|CMake(Scratch|Tmp)/.*)|.*/(compiler_)?depend\\.(make|ts)");

  /**
   * A build folder as the configure step left it.
   *
   * @param entries the files and folders in it, by their relative paths
   */
  record Configured(ConfigureTrace trace, Set<String> entries) {}

  private final Machine machine;
  private final Target target;
  private final CmakeRunner runner;
  private final FileApi api;
  private final Ledger ledger;
  private final UnseenInputs unseen;
  private final Path build;
  private final Map<String, String> setup;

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
    Configured configured = reuse(sources);
    if (!ledger.ran(TASK) && !configured.trace().repeatedFor().isEmpty()) {
      machine.log().info("Asking CMake again, for " + configured.trace().repeatedFor());
      if (!isTheSameAgain(configured)) {
        ledger.forget(TASK);
      }
      ledger.lookAgain();
      configured = reuse(sources);
    }
    return configured;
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
          FilesRead read = configured.trace().configuring();
          boolean downloads = configured.trace().downloads();
          settings.putAll(unseen.settings(read, downloads));
          settings.put(
              "the list of sources",
              downloads
                  ? ""
                  : Hashes.of(
                      sources.stream().filter(file -> !read.written().contains(file)).toList()));
          settings.put(
              "CMakeCache.txt",
              String.valueOf(Files.exists(build.resolve("CMakeCache.txt")) && api.hasAnswered()));
          return settings;
        },
        this::anew);
  }

  private Ledger.Made<Configured> anew(String cause, Stillness still) {
    machine.log().info("Configuring with CMake" + (cause.isEmpty() ? "" : " (" + cause + ")"));
    ConfigureTrace trace = configure(build);
    checkToolkit();
    Set<String> entries = entries(build);
    boolean steady = unseen.heldStill(trace.configuring(), trace.downloads(), still);
    return new Ledger.Made<>(
        new Configured(trace, entries),
        Dependencies.of(
            List.of(),
            List.of(),
            steady ? Dependencies.Coverage.COMPLETE : Dependencies.Coverage.INCOMPLETE,
            build),
        entries.stream()
            .filter(VARYING.asMatchPredicate().negate())
            .map(build::resolve)
            .filter(file -> !Files.isDirectory(file))
            .toList());
  }

  /** In the folder as it is, so that nothing is downloaded. The ledger then compares the files. */
  private boolean isTheSameAgain(Configured before) {
    try {
      // A project that skips a download which it has takes another course.
      return configure(build.resolve("CMakeCache.txt")).course().equals(before.trace().course())
          || before.trace().downloads();
    } catch (CudaException e) {
      machine.log().debug(e.getMessage());
      return false;
    }
  }

  /** Runs CMake after deleting {@code old}, and once more if the cached checks were not its own. */
  private ConfigureTrace configure(Path old) {
    CompilerChecks checks = new CompilerChecks(machine, target.project(), build, setup);
    Disk.delete(old);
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
      Disk.delete(old);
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
    List<Path> own =
        scripts.stream()
            .filter(
                script ->
                    project.folders().owns(script)
                        || (script.startsWith(runner.project().sourceFolder())
                            && !script.startsWith(project.workFolder())))
            .toList();
    ConfigureTrace trace =
        new TraceReader(project, build, own, runner.settings().projectInclude()).read(file);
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
    // Whatever the build writes among the sources is no input of either step.
    trace.commands().values().forEach(commands -> read.written().addAll(commands.written()));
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
                        || (Files.isRegularFile(script) && Disk.holds(script, "ENV{")))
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

  /**
   * The entries of a build folder, not through links, without FetchContent's downloads and the File
   * API's replies.
   */
  static Set<String> entries(Path build) {
    Set<String> entries = new TreeSet<>();
    Deque<Path> folders = new ArrayDeque<>(List.of(build));
    while (!folders.isEmpty()) {
      for (Path path : Disk.children(folders.pop(), name -> !name.equals(".cmake"))) {
        if (!isDownloaded(build, path)
            && entries.add(Disk.portable(build.relativize(path)))
            && Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
          folders.push(path);
        }
      }
    }
    return entries;
  }

  static boolean isDownloaded(Path build, Path path) {
    return DOWNLOADED.matcher(Disk.portable(build.relativize(path))).matches();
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
            settings.put("the environment's " + name, Hashes.of(List.of(value)));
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
