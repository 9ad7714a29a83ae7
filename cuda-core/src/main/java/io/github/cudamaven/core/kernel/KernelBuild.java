package io.github.cudamaven.core.kernel;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.compiler.DeviceCompiler;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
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
    KernelBuild build = new KernelBuild(new ArrayList<>(), new ArrayList<>());
    Map<String, Path> kernels = sources.compiledKernels();
    if (!(target instanceof Target.Cuda cuda) || kernels.isEmpty()) {
      return build;
    }

    Flags flags = sources.flags().including(List.of(sources.kernelFolder()));
    Path folder = target.workFolder().resolve("kernels");
    DeviceCompiler compiler = DeviceCompiler.of(machine, cuda, flags, folder);
    KernelFormat format = sources.kernelFormat();
    Project project = target.project();
    Naming naming = target.options().naming();
    String usualFolder = Layout.variant(project.jarFolder(), target.variant()) + "kernels/";
    for (Map.Entry<String, Path> kernel : kernels.entrySet()) {
      String name = kernel.getKey();
      for (List<Architecture> architectures : perFile(format, cuda.architectures)) {
        String which = format == KernelFormat.FATBIN ? "all" : architectures.get(0).toString();
        String suffix = (format == KernelFormat.FATBIN ? "" : "." + which) + format.extension();
        String output = project.output(folder, kernel.getValue(), suffix);
        DeviceCompiler.Unit unit =
            new DeviceCompiler.Unit(name + suffix, kernel.getValue(), output, architectures);
        build.steps.add(compiler.kernel(unit, format));

        String path =
            naming
                .kernelPath(project, target.variant(), name, which, format.extension().substring(1))
                .orElse(usualFolder + name + suffix);
        if (build.files.stream().anyMatch(other -> other.jarPath().equals(path))) {
          throw CudaException.of(
              "%s gives several files the path %s. Keep {name} in it; for PTX and cubins, add"
                  + " {architecture} or name just one in %s.",
              Option.KERNEL_PATH_TEMPLATE, path, Option.ARCHITECTURES);
        }
        // OptiX IR does not show its target.
        List<Architecture> expected = format == KernelFormat.OPTIX_IR ? List.of() : architectures;
        Path file = project.basedir().resolve(output);
        build.files.add(
            new BuiltFile(NativeFile.Kind.KERNEL, name, file, Disk.name(file), path, expected));
      }
    }
    return build;
  }

  /** The PTX that these stand for, oldest first. */
  public static List<Architecture> virtual(List<Architecture> architectures) {
    return architectures.stream().map(Architecture::asPtx).distinct().sorted().toList();
  }

  /** A fatbin holds every architecture; the other formats hold one each. */
  private static List<List<Architecture>> perFile(
      KernelFormat format, List<Architecture> architectures) {
    List<List<Architecture>> files =
        switch (format) {
          case FATBIN, SOURCE -> List.of(architectures);
          case PTX -> virtual(architectures).stream().map(List::of).toList();
          case OPTIX_IR -> List.of(virtual(architectures).subList(0, 1));
          case CUBIN -> architectures.stream().filter(each -> !each.isPtx()).map(List::of).toList();
        };
    if (files.isEmpty()) {
      throw CudaException.of(
          "A cubin is machine code, but %s asks for PTX only. Name a real architecture such as"
              + " sm_80, or set %s to ptx.",
          Option.ARCHITECTURES, Option.KERNEL_FORMAT.element());
    }
    return files;
  }
}
