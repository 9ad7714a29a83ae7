package io.github.cudamaven.core.compiler;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.loader.format.NativeFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Separates a variant's libraries from their debug information. */
public record DebugSymbols(HostToolchain host, Engine engine) {
  /** The files to ship, and the files with their symbols. */
  public record Split(List<BuiltFile> files, List<Path> symbols) {}

  public Split split(List<BuiltFile> built) {
    Split split = new Split(new ArrayList<>(), new ArrayList<>());
    for (BuiltFile file : built) {
      if (file.kind() != NativeFile.Kind.LIBRARY) {
        split.files().add(file);
      } else if (host.compiler.isMsvc()) {
        split.files().add(file);
        split.symbols().add(pdbOf(file));
      } else {
        Path folder = host.target.workFolder().resolve("stripped");
        Path symbols = folder.resolve(file.fileName() + ".debug");
        objcopy("symbols of ", List.of(file.path()), symbols, "--only-keep-debug");
        split.files().add(stripped(file, folder.resolve(file.fileName()), symbols));
        split.symbols().add(symbols);
      }
    }
    return split;
  }

  private BuiltFile stripped(BuiltFile file, Path path, Path symbols) {
    String link = "--add-gnu-debuglink=" + host.argument(symbols);
    objcopy("strip ", List.of(file.path(), symbols), path, "--strip-unneeded", link);
    return new BuiltFile(
        file.kind(), file.name(), path, file.fileName(), file.jarPath(), file.expected());
  }

  private static Path pdbOf(BuiltFile file) {
    Path pdb = MsvcToolchain.pdbOf(file.path().resolveSibling(file.fileName()));
    if (!Disk.exists(pdb)) {
      throw CudaException.of(
          "%s is not supported for a CMake project that is built with MSVC. Turn it off on"
              + " Windows.",
          Option.DEBUG_SYMBOLS);
    }
    return pdb;
  }

  private void objcopy(String label, List<Path> inputs, Path output, String... options) {
    List<String> read = inputs.stream().map(host::argument).toList();
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of(read.get(0), host.argument(output)));
    Path program = objcopy();
    Map<String, String> settings = Map.of("objcopy", Stamp.of(program).text());
    String name = label + Disk.name(inputs.get(0));
    Step step =
        HostToolchain.plainStep(
            name, host.tool(program, List.of()), arguments, read, host.argument(output), settings);
    engine.run(List.of(step), 0);
  }

  /** A cross compiler has its own, with the same prefix. */
  private Path objcopy() {
    String name =
        Disk.name(host.compiler.path()).replaceFirst("(g|c|clang)\\+\\+.*", "") + "objcopy";
    Host machine = host.machine.host();
    String lacking = Option.DEBUG_SYMBOLS + " needs " + name + ", which is not on PATH.";
    return Disk.find(List.of(Disk.parent(host.compiler.path())), machine.executable(name))
        .or(() -> machine.which(name))
        .or(() -> machine.which("llvm-objcopy"))
        .orElseThrow(() -> new CudaException(lacking + " Install binutils."));
  }
}
