package io.github.cudamaven.core.compiler;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.HostCompiler;
import io.github.cudamaven.loader.format.Version;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** cl.exe and link.exe. */
final class MsvcToolchain extends HostToolchain {
  MsvcToolchain(Machine machine, Target target, HostCompiler compiler) {
    super(machine, target, compiler);
  }

  @Override
  public String objectExtension() {
    return ".obj";
  }

  @Override
  public List<String> libraryFileNames(String name) {
    return List.of(name + ".lib");
  }

  @Override
  public String searchFor(String name) {
    return name + ".lib";
  }

  @Override
  public Path linkFile(Path library, String name) {
    return library.resolveSibling(name + ".lib");
  }

  @Override
  public Map<String, String> cmakeVariables() {
    Map<String, String> variables = new TreeMap<>();
    variables.put("CMAKE_C_COMPILER", Disk.portable(compiler.path()));
    variables.put("CMAKE_POLICY_DEFAULT_CMP0091", "NEW");
    variables.put("CMAKE_MSVC_RUNTIME_LIBRARY", "MultiThreaded");
    if (!defaultStandard().isEmpty()) {
      variables.put("CUDA_MAVEN_STANDARD", "17");
    }
    return variables;
  }

  /** cl.exe defaults to C++14, which Thrust and CUB refuse from CUDA 13. */
  @Override
  List<String> defaultStandard() {
    return hasCudaSince(13, 0) ? List.of("/std:c++17") : List.of();
  }

  /** From CUDA 13.2, Thrust and CUB refuse cl.exe's traditional preprocessor. */
  @Override
  List<String> compilerFlags() {
    return hasCudaSince(13, 2) ? List.of("/Zc:preprocessor") : List.of();
  }

  private boolean hasCudaSince(int major, int minor) {
    return target instanceof Target.Cuda cuda
        && !Version.of(major, minor).isAfter(cuda.toolkit.version());
  }

  /**
   * The static C runtime, as cudart_static.lib and nvcc default to, so users need no
   * redistributable.
   */
  @Override
  List<String> codeFlags() {
    return joined(
        List.of("/nologo", "/MT", "/EHsc", "/utf-8", "/bigobj", "/Brepro"),
        target.isDebug() ? List.of("/Od", "/Z7") : List.of("/O2"));
  }

  /** Otherwise nvcc runs vcvars again, for the default toolset. */
  @Override
  List<String> nvccFlags() {
    return List.of("--use-local-env");
  }

  /** Text beyond ASCII needs a byte order mark. */
  @Override
  public Path responseFile(Path file, List<String> arguments) {
    String text =
        arguments.stream().map(Text::quotedForWindows).collect(joining(" ", "\ufeff", ""));
    return Disk.write(file, text.getBytes(StandardCharsets.UTF_16LE));
  }

  @Override
  List<String> preprocessorArguments(SourceGroup group) {
    List<String> arguments = new ArrayList<>(group.preprocessor);
    Collections.replaceAll(arguments, "-include", "/FI");
    group.includes.forEach(include -> arguments.add("-I" + include));
    toolkitIncludeFolders().forEach(folder -> arguments.add("-I" + folder));
    return arguments;
  }

  @Override
  List<String> fileArguments(Path source, String object) {
    return List.of("/Fo" + object, "/c", argument(source));
  }

  /** cl.exe does not print its search path, which is its options and the variable INCLUDE. */
  @Override
  Optional<List<String>> searchPath(SourceGroup group, List<String> probe) {
    List<String> folders = new ArrayList<>(group.includes);
    folders.addAll(group.words.includeFolders());
    toolkitIncludeFolders().forEach(folder -> folders.add(folder.toString()));
    folders.addAll(
        UserInput.paths(List.of(compiler.environment().getOrDefault("INCLUDE", "").split(";"))));
    return Optional.of(folders);
  }

  @Override
  LinkCall linkCall(Link link, Path folder) {
    Library library = link.library();
    String output = argument(link.output());
    String importLibrary = argument(linkFile(link.output(), library.name()));
    String kind = link.program() ? "/FORCE:MULTIPLE" : "/DLL";
    List<String> arguments =
        new ArrayList<>(List.of("/NOLOGO", kind, "/Brepro", "/INCREMENTAL:NO"));
    arguments.addAll(List.of("/OUT:" + output, "/IMPLIB:" + importLibrary));
    // The PDB never goes into a natives jar.
    String pdb = argument(pdbOf(link.output()));
    arguments.addAll(target.hasDebugInfo() ? List.of("/DEBUG", "/PDB:" + pdb) : List.of());
    arguments.addAll(target.isDebug() ? List.of() : List.of("/OPT:REF", "/OPT:ICF"));
    library.exports().stream()
        .filter(symbol -> symbol.matches("\\w+"))
        .forEach(symbol -> arguments.add("/EXPORT:" + symbol));
    // link.exe writes an import library only for a DLL that exports something, as one that others
    // link does.
    List<String> outputs = new ArrayList<>(List.of(output));
    if (link.kind() == Link.Kind.LIBRARY) {
      outputs.add(importLibrary);
    }
    if (target.shipsSymbols()) {
      // The library would otherwise name the private path that the linker wrote it to.
      arguments.add("/PDBALTPATH:%_PDB%");
      outputs.add(pdb);
    }
    Path linker = compiler.path().resolveSibling("link.exe");
    return new LinkCall(linker, arguments, List.of(), outputs, List.of());
  }

  static Path pdbOf(Path library) {
    return library.resolveSibling(Disk.name(library).replaceFirst("\\.\\w+$", "") + ".pdb");
  }

  /**
   * link.exe does not say what it read, and a pragma can name a library, so all in the user's
   * folders count.
   */
  @Override
  List<String> filesLinked(Link link, Step.Ended call) {
    return libraryFolders(link.library().flags()).stream()
        .flatMap(place -> Disk.children(place, name -> name.matches("(?i).*\\.(lib|obj)")).stream())
        .map(this::argument)
        .toList();
  }
}
