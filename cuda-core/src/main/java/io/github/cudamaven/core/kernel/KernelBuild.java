package io.github.cudamaven.core.kernel;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.direct.BuildTools;
import io.github.cudamaven.core.direct.CompileSteps;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.Architectures;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.NativeFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The steps that compile a module's kernels, and the files that they give. */
public record KernelBuild(List<Step> steps, List<BuiltFile> files) {
  public static KernelBuild plan(Machine machine, Target target, Sources sources) {
    Map<String, Path> kernels = sources.compiledKernels();
    List<Step> steps = new ArrayList<>();
    List<BuiltFile> files = new ArrayList<>();
    if (target.toolkit() == null || kernels.isEmpty()) {
      return new KernelBuild(steps, files);
    }
    CompileSteps compilation =
        new CompileSteps(
            new BuildTools(machine, target, target.compiler()),
            sources.settings(),
            target.workFolder().resolve("kernels"),
            List.of(sources.kernelFolder()),
            List.of());
    KernelFormat format = sources.kernelFormat();
    kernels.forEach(
        (name, source) -> {
          for (List<Architecture> architectures : perFile(format, target.architectures())) {
            String suffix =
                (format == KernelFormat.FATBIN ? "" : "." + architectures.get(0))
                    + "."
                    + UserInput.label(format).replace("-", "");
            String output = compilation.output(source, suffix);
            steps.add(
                compilation.device(
                    name + suffix,
                    source,
                    output,
                    architectures,
                    List.of("--" + UserInput.label(format))));
            String path =
                Layout.variant(target.project().jarFolder(), target.variant())
                    + "kernels/"
                    + name
                    + suffix;
            // OptiX IR does not show its target.
            files.add(
                new BuiltFile(
                    NativeFile.Kind.KERNEL,
                    name,
                    target.project().basedir().resolve(output),
                    Disk.name(Path.of(output)),
                    path,
                    format == KernelFormat.OPTIX_IR ? List.of() : architectures));
          }
        });
    return new KernelBuild(steps, files);
  }

  /** A fatbin holds every architecture; the other formats hold one each. */
  private static List<List<Architecture>> perFile(
      KernelFormat format, List<Architecture> architectures) {
    List<List<Architecture>> virtual =
        architectures.stream().map(Architecture::asPtx).distinct().sorted().map(List::of).toList();
    List<List<Architecture>> files =
        switch (format) {
          case FATBIN, SOURCE -> List.of(architectures);
          case PTX -> virtual;
          case OPTIX_IR -> virtual.subList(0, 1);
          case CUBIN -> architectures.stream().filter(each -> !each.isPtx()).map(List::of).toList();
        };
    if (files.isEmpty()) {
      throw new CudaException(
          "A cubin is machine code, but "
              + Architectures.PARAMETER
              + " asks for PTX only. Name a real architecture such as sm_80, or set <kernelFormat>"
              + " to ptx.");
    }
    return files;
  }
}
