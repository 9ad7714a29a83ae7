package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.compiler.MacSdk;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.Component;
import io.github.cudamaven.core.toolkit.MissingParts;

/** Tells from a failed variant's message what the user can do, or that it can be left out. */
record VariantFailure(Machine machine, BuildRequest request, Target target, CudaException failure) {
  void excuseOrThrow(Shortfall shortfall) {
    String variant = "The CPU variant for " + target.platform();
    if (shortfall.isAllowed() && lacksMacSdk()) {
      shortfall.leaveOut(variant, MacSdk.ADVICE);
    } else if (shortfall.excuses(target, failure)) {
      machine.log().debug(failure.getMessage());
      String asking = Option.CUDA_VERSION.flag("none");
      shortfall.leaveOut(
          variant, "The native code does not build without CUDA; " + asking + " shows why.");
    } else {
      String advice = advice(failure.getMessage());
      throw advice.isEmpty()
          ? failure
          : new CudaException(failure.getMessage() + "\n" + advice, failure);
    }
  }

  private String advice(String message) {
    if (message.matches(
        "(?s)[^\\n]*\\.(cpp|cc|cxx|c) failed:.*error[^\\n]*__(global|device)__.*")) {
      return "Only nvcc can compile a kernel. Move it to a .cu file, or set "
          + Option.CPP_AS_CUDA
          + ".";
    }
    if (target instanceof Target.Cpu
        && message.contains(Rule.UNRESOLVED_SYMBOL + ":")
        && request.sources().libraries().stream()
            .anyMatch(each -> each.compiledFiles(true).size() > each.compiledFiles(false).size())) {
      return "The CPU variant leaves out .cu files. If the function is in one, write a CPU version"
          + " of it inside #ifndef HAVE_CUDA.";
    }
    if (target instanceof Target.Cuda cuda) {
      // NVRTC alone is no toolkit that parts could be added to, and its steps give their own
      // advice.
      return Component.CUDART.isIn(cuda.toolkit) ? MissingParts.advice(message, cuda.toolkit) : "";
    }
    if (MissingParts.lacksCudaHeader(message)) {
      return "The CPU variant is built with no toolkit. Put CUDA's headers and calls inside #ifdef"
          + " HAVE_CUDA, or in .cu files.";
    }
    return lacksMacSdk() ? MacSdk.ADVICE : "";
  }

  private boolean lacksMacSdk() {
    return target instanceof Target.Cpu
        && MacSdk.explains(machine.host(), target, failure.getMessage());
  }
}
