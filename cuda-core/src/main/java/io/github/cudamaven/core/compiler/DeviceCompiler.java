package io.github.cudamaven.core.compiler;

import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Architecture;
import java.nio.file.Path;
import java.util.List;

/** Compiles kernels: device code that is loaded at run time, with no host code around it. */
public interface DeviceCompiler {
  /** One output of one source. */
  record Unit(String label, Path source, String output, List<Architecture> architectures) {}

  /** The compiler for a target's kernels. */
  static DeviceCompiler of(HostToolchain host, Target.Cuda target) {
    return new Nvcc(host, target);
  }

  Step kernel(SourceGroup group, Unit unit, KernelFormat format);
}
