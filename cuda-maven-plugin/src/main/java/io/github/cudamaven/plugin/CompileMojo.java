package io.github.cudamaven.plugin;

import io.github.cudamaven.core.audit.Policy;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.goal.BuildRequest;
import io.github.cudamaven.core.goal.ModuleBuild;
import io.github.cudamaven.core.goal.PackedJar;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.maven.plugins.annotations.Parameter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/** The parameters that say how native code is compiled. */
abstract class CompileMojo extends SourcesMojo {
  /**
   * The platforms to build for: linux-x86_64, linux-aarch64, windows-x86_64; none builds only the
   * main jar. The default is this machine's.
   */
  @Parameter(property = "cuda.platforms")
  private @Nullable List<String> platforms;

  /**
   * The GPU architectures, as CMake writes them (80, 80-real, 80-virtual, 90a, all-major, native),
   * or as sm_80, compute_80, 8.0 or 8.0+PTX. The default is all-major: every major one that the
   * toolkit has, and PTX for the highest.
   */
  @Parameter(property = "cuda.architectures")
  private @Nullable List<String> architectures;

  /** Either release, or debug for host and device debug information. */
  @Parameter(property = "cuda.buildType", defaultValue = "release")
  private String buildType;

  /** How the CUDA runtime is linked: static, shared or none. */
  @Parameter(property = "cuda.runtime", defaultValue = "static")
  private String cudaRuntime;

  /** Third-party shared libraries to ship in the jar and load from there, by name or path. */
  @Parameter private @Nullable List<String> bundledLibraries;

  /**
   * A published version of this project. The build takes its CUDA version and architectures, or
   * fails.
   */
  @Parameter(property = "cuda.matchRelease")
  private @Nullable String matchRelease;

  /**
   * How many compiler threads run at once in the whole Maven run. The default is the cores
   * available, and at most one for each GiB of free memory.
   */
  @Parameter(property = "cuda.jobs")
  private @Nullable String jobs;

  /** The most that compiled objects may take in the cache. The least recently used go first. */
  @Parameter(property = "cuda.cacheSize", defaultValue = "5GB")
  private String cacheSize;

  /** A program to run compilers through, sccache or ccache, for a shared or distributed cache. */
  @Parameter(property = "cuda.launcher")
  private @Nullable String launcher;

  private final RepositorySystem repositories;

  CompileMojo(RepositorySystem repositories) {
    this.repositories = repositories;
  }

  final List<PackedJar> compile(Project module, Sources sources, List<Path> attached) {
    Machine machine = machine();
    Policy policy = policy(null);
    Target.Options options =
        new Target.Options(
            UserInput.choice(
                Target.BuildType.class, buildType, UserInput.parameter("buildType", "buildType")),
            UserInput.choice(
                Target.CudaRuntime.class,
                cudaRuntime,
                UserInput.parameter("cudaRuntime", "runtime")),
            policy.maxGlibc(),
            launcher(machine.host()),
            naming());
    boolean gathers =
        UserInput.optional(nativesDirectory) != null || UserInput.optional(carryFrom) != null;
    BuildRequest request =
        new BuildRequest(
            module,
            sources,
            search(),
            versions(),
            UserInput.words(platforms),
            UserInput.words(architectures),
            hostCompiler(),
            UserInput.optional(matchRelease),
            gathers,
            options,
            policy,
            UserInput.paths(bundledLibraries),
            jobs(),
            UserInput.size(cacheSize, UserInput.parameter("cacheSize", "cacheSize")),
            attached);
    return new ModuleBuild(machine, request)
        .run(new MavenRepository(repositories, session, project));
  }

  private int jobs() {
    String count = Objects.toString(UserInput.optional(jobs), "0");
    if (!count.matches("\\d{1,4}")) {
      throw UserInput.invalid(
          UserInput.parameter("jobs", "jobs"),
          count,
          "Give a number of threads, or 0 for the default.");
    }
    return Integer.parseInt(count);
  }

  private List<String> launcher(Host host) {
    String name = UserInput.optional(launcher);
    return name == null
        ? List.of()
        : List.of(
            host.which(name)
                .orElseThrow(
                    () ->
                        UserInput.invalid(
                            UserInput.parameter("launcher", "launcher"),
                            name,
                            "There is no such program. Install sccache or ccache, and put it on"
                                + " PATH."))
                .toString());
  }
}
