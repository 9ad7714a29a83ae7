package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.cmake.CmakeBuild;
import io.github.cudamaven.core.direct.DirectBuild;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Jobs;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.kernel.KernelBuild;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.NativeFile;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Makes the files of one variant: its kernels, its libraries, and those that it bundles. */
record VariantCompiler(Machine machine, Target target, Engine engine) {
  BuildOutput compile(Sources sources, Supplier<NativeSources> code, Jobs jobs) {
    KernelBuild kernels = KernelBuild.plan(machine, target, sources);
    BuildOutput output =
        new DirectBuild(machine, target, engine).build(sources.libraries(), kernels.steps());
    if (sources.cmake() != null) {
      // CMake may write among the sources, so their digest must be finished first.
      machine.log().debug("Source digest " + code.get().digest());
      output =
          output.plus(
              new CmakeBuild(machine, target, sources.cmake())
                  .build(new NativeInputs(target.project(), sources), engine, jobs));
    }
    output = output.plus(new BuildOutput(kernels.files(), FilesRead.NOTHING, List.of()));
    List<BuiltFile> files = new BundledLibraries(target, output).withBundled(sources.bundled());
    Set<String> paths =
        files.stream()
            .filter(file -> file.kind() == NativeFile.Kind.DEPENDENCY)
            .map(file -> file.path().toString())
            .collect(Collectors.toSet());
    FilesRead bundled = new FilesRead(paths, Set.of(), Set.of(), Set.of());
    return new BuildOutput(
        files, output.read().plus(bundled), output.libraryFolders(), output.cpuOption());
  }
}
