package io.github.cudamaven.core.goal;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.Architectures;
import io.github.cudamaven.core.toolkit.SealedEnvironment;
import java.util.List;

/** Tells the user what is about to be built, and with which tools. */
final class Announcements {
  private Announcements() {}

  static void ofRequest(BuildRequest request, Log log) {
    Sources sources = request.sources();
    if (request.project().test()) {
      if (sources.isEmpty()) {
        log.info("No test library in src/test/cuda, and no kernels in src/test/kernels");
      }
      return;
    }
    boolean libraries = sources.hasLibraries() || sources.prebuilt() != null;
    List<Option> unused = request.options().naming().notForKernels(libraries);
    if (!unused.isEmpty()
        && !(sources.compiledKernels().isEmpty() && sources.sourceKernels().isEmpty())) {
      log.warn(
          String.format(
              "%s appl%s to libraries only. A kernel's path is set by %s, and a jar of kernels"
                  + " alone has a classifier such as cuda13.",
              unused.stream().map(Option::toString).collect(joining(" and ")),
              unused.size() == 1 ? "ies" : "y",
              Option.KERNEL_PATH_TEMPLATE));
    }
  }

  static void ofTargets(BuildRequest request, List<Target> targets, Machine machine) {
    targets.forEach(target -> machine.log().info(describe(request, target, machine.host())));
    List<String> dropped = SealedEnvironment.dropped(machine.host());
    if (!targets.isEmpty() && !dropped.isEmpty()) {
      machine
          .log()
          .info("Not passed to the compilers, so that toolkits cannot mix: " + Text.join(dropped));
    }
  }

  private static String describe(BuildRequest request, Target target, Host host) {
    String where = ", for " + target.platform();
    if (target instanceof Target.Cuda cuda) {
      return cuda.toolkit
          + ", "
          + (target.hasCompiler() ? target.compiler() + ", " : "")
          + (request.usesNvrtc() ? "NVRTC for the kernels, " : "")
          + Architectures.describe(cuda.architectures)
          + (target.platform() == host.platform() ? "" : where);
    }
    if (target instanceof Target.Prebuilt prebuilt) {
      List<String> names = prebuilt.files.stream().map(BuiltFile::fileName).toList();
      return "Prebuilt for " + target.variant() + ": " + Text.some(names);
    }
    return "CPU variant, " + target.compiler() + where;
  }
}
