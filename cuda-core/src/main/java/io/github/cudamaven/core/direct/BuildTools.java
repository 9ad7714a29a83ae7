package io.github.cudamaven.core.direct;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.HostCompiler;
import io.github.cudamaven.core.toolkit.SealedEnvironment;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.loader.format.Architecture;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The programs of one target, with the environment that they run in and what identifies them. */
public record BuildTools(Machine machine, Target target, HostCompiler compiler) {
  private static final List<String> OPTIX_VARIABLES =
      List.of("OPTIX_ROOT", "OPTIX_ROOT_DIR", "OptiX_INSTALL_DIR");

  String argument(Path path) {
    return target.project().argument(path);
  }

  Toolkit toolkit() {
    return requireNonNull(target.toolkit());
  }

  /** The sealed environment, with what the host compiler needs. */
  public Map<String, String> environment() {
    Map<String, String> environment = SealedEnvironment.of(machine.host());
    environment.putAll(compiler.environment());
    return environment;
  }

  /** What decides a result besides the command line and the files. */
  Map<String, String> identity(boolean recordsFolder) {
    Map<String, String> settings = new LinkedHashMap<>();
    if (target.toolkit() != null) {
      settings.put("the toolkit", toolkit().identity() + toolkit().home());
    }
    settings.put("the host compiler", compiler.identity());
    settings.put("the build type", target.options().buildType().name());
    Stream.concat(Stream.of("SOURCE_DATE_EPOCH"), OPTIX_VARIABLES.stream())
        .forEach(
            name -> machine.host().variable(name).ifPresent(value -> settings.put(name, value)));
    // Debug information holds absolute paths, which must not lead into another checkout.
    if (recordsFolder) {
      settings.put("the project's folder", target.project().basedir().toString());
    }
    return settings;
  }

  /** The OptiX SDK's headers, if a variable points at them. */
  List<Path> optixFolders() {
    return OPTIX_VARIABLES.stream()
        .flatMap(name -> machine.host().variable(name).stream())
        .map(machine.host()::path)
        .map(root -> Files.isDirectory(root.resolve("include")) ? root.resolve("include") : root)
        .limit(1)
        .toList();
  }

  Step.Tool nvcc(boolean launched, int threads) {
    ShellGuard.checkQuoted(target.project().basedir());
    ShellGuard.checkQuoted(toolkit().nvcc());
    ShellGuard.checkQuoted(compiler.path());
    Map<String, String> environment = environment();
    // Relative, as nvcc breaks on a comma in it. A launcher's server runs elsewhere, and keeps its
    // own.
    if (target.options().launcher().isEmpty() || !launched) {
      environment.put("TMPDIR", argument(Disk.folder(target.workFolder().resolve("tmp"))));
    }
    return new Step.Tool(
        toolkit().nvcc().toString(),
        launched ? target.options().launcher() : List.of(),
        environment,
        threads,
        0.8 * threads);
  }

  Step.Tool host(boolean launched) {
    return new Step.Tool(
        compiler.path().toString(),
        launched ? target.options().launcher() : List.of(),
        environment(),
        1,
        0.3);
  }

  /** The arguments that every call of nvcc starts with. */
  List<String> nvccBasics(List<Architecture> architectures) {
    List<String> arguments =
        new ArrayList<>(
            List.of("-ccbin", compiler.path().toString(), "-Wno-deprecated-gpu-targets"));
    // Otherwise nvcc runs vcvars again, for the default toolset.
    if (compiler.isMsvc()) {
      arguments.add("--use-local-env");
    }
    if (target.platform() != machine.host().platform()) {
      Path folder = Disk.parent(toolkit().libraryFolders().get(0));
      if (Disk.name(Disk.parent(folder)).equals("targets")) {
        arguments.addAll(List.of("-target-dir", Disk.name(folder)));
      }
    }
    arguments.addAll(gencode(architectures));
    return arguments;
  }

  public static List<String> gencode(List<Architecture> architectures) {
    return architectures.stream()
        .map(architecture -> "-gencode=arch=" + architecture.asPtx() + ",code=" + architecture)
        .toList();
  }

  /** GCC's flags for the runtime libraries, which CMake builds need too. */
  public List<String> runtimeLinkFlags() {
    List<String> flags = new ArrayList<>();
    if (!compiler.specs().isEmpty()) {
      flags.add("-specs=" + argument(specsFile()));
    }
    if (target.linksStaticCxx(compiler)) {
      flags.addAll(
          compiler.isMinGw() ? List.of("-static") : List.of("-static-libstdc++", "-static-libgcc"));
    }
    return flags;
  }

  public Path specsFile() {
    return Disk.write(target.workFolder().resolve("no-rpath.specs"), compiler.specs());
  }
}
