package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.engine.Ledger;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.Stillness;
import io.github.cudamaven.core.project.CmakeProject;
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
import java.util.regex.Pattern;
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

  private final CmakeRunner runner;
  private final Target target;
  private final BuildFolder folder;
  private final Ledger ledger;
  private final UnseenInputs unseen;
  private final Map<String, String> setup;
  private final @Nullable Configured before;
  private String courseAgain = "";

  CmakeConfigure(CmakeRunner runner, UnseenInputs unseen, Map<String, String> tools) {
    this.runner = runner;
    this.unseen = unseen;
    target = runner.target();
    folder = BuildFolder.of(target);
    ledger = unseen.ledger();
    setup = setup(tools);
    before = last(ledger).orElse(null);
  }

  static Optional<Configured> last(Ledger ledger) {
    return ledger.last(TASK, Configured.class);
  }

  /** The list of {@code sources} counts too, as CMake looks for a file under several names. */
  Configured run(Collection<String> sources) {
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

  private Configured reuse(Collection<String> sources) {
    return ledger.reuse(TASK, Configured.class, done -> settings(done, sources), this::anew);
  }

  private Map<String, String> settings(Configured done, Collection<String> sources) {
    Map<String, String> settings = new LinkedHashMap<>(setup);
    FilesRead read = done.trace().configuringAlone();
    settings.putAll(unseen.settings(read, false));
    List<String> given = sources.stream().filter(file -> !read.written().contains(file)).toList();
    settings.put("the list of sources", Hashes.of(given));
    boolean whole = Disk.exists(cacheFile()) && runner.api().hasAnswered();
    settings.put("CMakeCache.txt", String.valueOf(whole));
    return settings;
  }

  private Path cacheFile() {
    return folder.path().resolve("CMakeCache.txt");
  }

  private Ledger.Made<Configured> anew(String cause, Stillness still) {
    runner.log().info("Configuring with CMake" + (cause.isEmpty() ? "" : " (" + cause + ")"));
    boolean keepsDownloads =
        before != null
            && before.trace().downloads()
            && before.downloadedFor().equals(downloadedFor(before.trace()));
    Runnable clearing =
        () -> {
          if (!keepsDownloads) {
            folder.deleteFetched();
          }
          folder.keepOnly(Set.of());
        };
    if (before != null) {
      unseen.ageObjects(before.trace().configuring());
    }
    ConfigureTrace trace = new CompilerChecks(runner, setup).configure(clearing);
    ledger.lookAgain();
    trace.configuring().written().addAll(unseen.builtAmongSources(trace.configuring(), still));
    runner.api().cudaCompilers().forEach(this::checkToolkit);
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

  /** The CMake files and what they name. A patch is a program, but source edits must not count. */
  private String downloadedFor(ConfigureTrace trace) {
    if (!trace.downloads()) {
      return "";
    }
    FilesRead read = trace.configuringAlone();
    read.globs().clear();
    if (!trace.patches()) {
      read.unseen().clear();
    }
    return Hashes.of(
        List.of(unseen.settings(read, true).toString(), runner.project().variables().toString()));
  }

  /** In the folder as it is, so that nothing is built again. The ledger then compares the files. */
  private boolean isTheSameAgain(Configured configured) {
    runner.log().info("Asking CMake again, for " + configured.trace().repeatedFor());
    try {
      courseAgain =
          new CompilerChecks(runner, setup).configure(() -> Disk.delete(cacheFile())).course();
      return courseAgain.equals(configured.trace().course())
          || courseAgain.equals(configured.courseAgain());
    } catch (CudaException e) {
      runner.log().debug(e.getMessage());
      return false;
    } finally {
      ledger.lookAgain();
    }
  }

  /** All that CMake is given. A folder's stamp tells when a tool or library in it comes or goes. */
  private Map<String, String> setup(Map<String, String> tools) {
    CmakeProject project = runner.project();
    Map<String, String> settings = new LinkedHashMap<>(tools);
    settings.put("CMake", runner.cmake() + Stamp.of(runner.cmake()).text() + runner.generator());
    settings.put(
        "the project", project.sourceFolder() + " " + project.preset() + project.targets());
    settings.putAll(runner.settings().variables);
    runner.presets().forEach(file -> settings.put(Disk.name(file), Hashes.of(file)));
    List<Path> folders = new ArrayList<>(runner.machine().host().searchPath());
    folders.add(runner.machine().host().javaHome().resolve("lib"));
    if (target instanceof Target.Cuda cuda) {
      folders.addAll(cuda.toolkit.libraryFolders());
      folders.addAll(cuda.toolkit.includeFolders());
    }
    List<String> stamps = folders.stream().map(each -> Stamp.of(each).text()).toList();
    settings.put("an installed tool", Hashes.of(stamps));
    for (Map.Entry<String, String> variable : runner.settings().environment.entrySet()) {
      if (VARIABLE.matcher(variable.getKey()).matches()) {
        // Hashed, as a variable may hold a secret.
        String value =
            variable.getValue().replace(target.project().folders().root().toString(), "");
        settings.put("the environment's " + variable.getKey(), Hashes.of(List.of(value)));
      }
    }
    return settings;
  }

  private void checkToolkit(String variable, String nvcc) {
    // Looking a toolkit up takes time, and most projects keep the one that they are given.
    if (target instanceof Target.Cuda cuda && Path.of(nvcc).equals(cuda.toolkit.nvcc())) {
      return;
    }
    Optional<Toolkit> used =
        new Toolkits(runner.machine(), ToolkitSearch.at(nvcc)).find(VersionRequest.ANY);
    String chosen = "no toolkit";
    if (target instanceof Target.Cuda cuda) {
      if (used.isPresent() && used.get().nvcc().equals(cuda.toolkit.nvcc())) {
        return;
      }
      chosen = cuda.toolkit + " (" + cuda.toolkit.nvcc() + ")";
    }
    String version = used.map(toolkit -> " (CUDA " + toolkit.version() + ")").orElse("");
    throw CudaException.of(
        "cuda-version: the CMake project sets %s to %s%s, but this build uses %s. Remove that"
            + " setting, or choose that toolkit with %s.",
        variable, nvcc, version, chosen, Option.CUDA_HOME.flag());
  }
}
