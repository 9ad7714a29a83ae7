package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.MissingParts;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

/**
 * The variants that cudaVersion auto leaves out on this machine. Such a build is never published.
 */
final class Shortfall {
  /** How the audit and each linker say that a function has no body. */
  private static final String MISSING_CODE =
      "(%s|%s):|[Uu]ndefined (reference|symbol)|LNK2019|leaves \\.cu files out"
          .formatted(Rule.UNRESOLVED_SYMBOL, Rule.JNI_MISSING);

  private static final String CMAKE_NEEDS_CUDA =
      "(?is)CMake could not configure [^\\n]*\\n"
          + ".*(cuda (comp|toolkit)|_cuda_|cudatoolkit|findcuda|cuda::|nvcc).*The whole log"
          + "|cuda-version: the CMake project sets"
          + "|The CMake project yields no shared library";

  private final BuildRequest request;
  private final List<String> reasons = new CopyOnWriteArrayList<>();

  Shortfall(BuildRequest request) {
    this.request = request;
  }

  /** Whether the user has asked for whatever can be built. */
  boolean isAllowed() {
    return request.variants().auto() && request.variants().matchRelease() == null;
  }

  boolean exists() {
    return !reasons.isEmpty();
  }

  void leaveOut(String what, String why) {
    reasons.add(what + " is left out. " + why.replaceAll("(?m)\\RFor a CPU-only build.*", ""));
  }

  /**
   * Whether a failure shows only that the project has no CPU variant. One that the user asked for
   * must build.
   */
  boolean excuses(Target target, CudaException failure) {
    String message = failure.getMessage();
    Sources sources = request.sources();
    boolean leftOutFiles =
        sources.cmake() != null
            || sources.libraries().stream()
                .anyMatch(
                    library -> !library.compiledFiles(true).equals(library.compiledFiles(false)));
    return target instanceof Target.Cpu cpu
        && cpu.fallback
        && request.variants().versions().stream().noneMatch(VersionRequest::cpuOnly)
        && (MissingParts.lacksCudaHeader(message)
            || (leftOutFiles && Pattern.compile(MISSING_CODE).matcher(message).find())
            || Pattern.compile(CMAKE_NEEDS_CUDA).matcher(message).lookingAt());
  }

  void refuseToDeploy() {
    if (exists() && request.variants().deploying() && !request.project().test()) {
      throw new CudaException(
          Option.CUDA_VERSION
              + " is auto, and this machine cannot build every variant, so nothing is deployed:",
          reasons,
          "Deploy from a machine that can, or name the variants to release, such as "
              + Option.CUDA_VERSION.flag("13,none")
              + ".");
    }
  }

  void report(Log log) {
    refuseToDeploy();
    if (exists() && !request.project().test()) {
      log.warn(
          Option.CUDA_VERSION
              + " is auto, so this build goes on, but it cannot be deployed:\n  "
              + String.join("\n", reasons).replace("\n", "\n  "));
    }
  }
}
