package io.github.cudamaven.core.toolkit;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Asks an nvcc what it is and where its headers and libraries are. Layouts differ, and version
 * files lie or are absent.
 */
final class ToolkitProbe {
  private record Facts(
      String nvcc,
      String home,
      String version,
      String identity,
      List<String> includes,
      List<String> libraries,
      List<String> targets,
      Toolkit.CompilerLimits limits) {}

  private static final String FORMAT = "3";

  private final Machine machine;
  private final Host host;

  ToolkitProbe(Machine machine) {
    this.machine = machine;
    this.host = machine.host();
  }

  /** Throws a CudaException that says, in a phrase, why it is not a usable toolkit. */
  Toolkit identify(String origin, Path nvcc) {
    // Through a symbolic link, nvcc does not find its own folder. ccache's links are called by
    // name.
    Path real = Disk.name(Disk.real(nvcc)).startsWith("nvcc") ? Disk.real(nvcc) : nvcc;
    String path = ProgramFiles.isScript(real) ? host.environment().getOrDefault("PATH", "") : "";
    List<String> key = List.of(FORMAT, real.toString(), path);
    Facts facts = ProbeCache.get(machine, key, Facts.class, witnesses -> probe(real, witnesses));
    return new Toolkit(
        origin,
        host.path(facts.nvcc()),
        host.path(facts.home()),
        Version.parse(facts.version()),
        facts.identity(),
        facts.includes().stream().map(host::path).toList(),
        facts.libraries().stream().map(host::path).toList(),
        facts.targets(),
        facts.limits());
  }

  private Facts probe(Path nvcc, List<Path> witnesses) {
    ProcessResult banner = SealedEnvironment.ask(machine, nvcc, "--version");
    String version = find("release \\d+\\.\\d+, V(\\d+(?:\\.\\d+)+)", banner.output()).orElse(null);
    if (version == null) {
      throw new CudaException("nvcc --version gave no version: " + Text.join(banner.tail(2)));
    }
    // With no host compiler on PATH, nvcc prints no settings, and the usual folders are taken.
    String settings = SealedEnvironment.ask(machine, nvcc, "--dryrun", "-c", "probe.cu").output();
    Path named = setting("_HERE_", settings).map(host::path).orElse(Disk.parent(nvcc));
    Path bin = Disk.real(named);
    Path home =
        bin.endsWith("lib/nvidia-cuda-toolkit/bin")
            ? Disk.real(bin.resolve("../../.."))
            : Disk.parent(bin);
    List<Path> includes = includeFolders(settings, home);
    List<Path> libraries = libraryFolders(settings, home);
    Path compiler = bin.resolve(host.executable("nvcc"));
    Path cicc = setting("CICC_PATH", settings).map(host::path).orElse(home.resolve("nvvm/bin"));
    Path libdevice =
        setting("NVVMIR_LIBRARY_DIR", settings)
            .map(host::path)
            .orElse(cicc.resolveSibling("libdevice"));
    List<Path> programs = new ArrayList<>();
    Stream.of("nvcc.profile", "crt/link.stub").forEach(name -> programs.add(bin.resolve(name)));
    programs.add(cicc.resolve(host.executable("cicc")));
    Stream.of("nvcc", "cudafe++", "ptxas", "fatbinary", "nvlink")
        .forEach(name -> programs.add(bin.resolve(host.executable(name))));
    programs.addAll(Disk.children(libdevice));
    witnesses.addAll(List.of(nvcc, named.resolve(host.executable("nvcc"))));
    Stream.of("", "lib", "lib64", "include", "nvvm", "extras")
        .map(home::resolve)
        .forEach(witnesses::add);
    Stream.of(includes, libraries).forEach(witnesses::addAll);
    checkParts(Version.parse(version), includes, libraries, witnesses);
    String identity = version + " " + ProgramFiles.identity(machine, programs, witnesses);
    Optional<Path> config = Disk.find(includes, "crt/host_config.h");
    config.ifPresent(witnesses::add);
    // A wrapper may add flags, so the compiler behind it is the one that gets called.
    return new Facts(
        (Disk.isExecutable(compiler) ? compiler : nvcc).toString(),
        home.toString(),
        version,
        identity,
        includes.stream().map(Path::toString).toList(),
        libraries.stream().map(Path::toString).toList(),
        targets(nvcc),
        limits(config.map(Disk::read).orElse("")));
  }

  private List<Path> includeFolders(String settings, Path home) {
    List<Path> folders = flagged("INCLUDES", "-I", settings);
    folders.addAll(flagged("SYSTEM_INCLUDES", "", settings));
    if (folders.isEmpty()) {
      String own = Toolkit.targetFolder(host.platform()) + "/include";
      List<String> usual =
          Disk.isFolder(home.resolve(own))
              ? List.of(own)
              : List.of("include", "include/targets/x64");
      usual.forEach(
          name -> folders.addAll(List.of(home.resolve(name), home.resolve(name + "/cccl"))));
    }
    mathLibraries(home).forEach(math -> folders.add(math.resolve("include")));
    Stream.of("nvvm/include", "extras/CUPTI/include").map(home::resolve).forEach(folders::add);
    if (hasCondaAddOn(home)) {
      folders.add(home.resolve("include"));
    }
    return existing(folders);
  }

  private List<Path> libraryFolders(String settings, Path home) {
    List<Path> folders = flagged("LIBRARIES", host.isWindows() ? "/LIBPATH:" : "-L", settings);
    folders.removeIf(folder -> folder.endsWith("stubs"));
    if (Disk.find(folders, staticRuntime()).isEmpty()) {
      String own = Toolkit.targetFolder(host.platform()) + "/lib";
      String debian =
          "lib/" + System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu";
      List<Path> usual =
          Stream.of(own, "lib64", "lib/x64", debian, "lib").map(home::resolve).toList();
      Disk.find(usual, staticRuntime()).ifPresent(file -> folders.add(0, Disk.parent(file)));
    }
    mathLibraries(home).forEach(math -> folders.add(math.resolve("lib64")));
    Stream.of("nvvm/lib64", "nvvm/lib/x64", "extras/CUPTI/lib64")
        .map(home::resolve)
        .forEach(folders::add);
    if (hasCondaAddOn(home)) {
      folders.add(home.resolve("lib"));
    }
    List.copyOf(folders).forEach(folder -> folders.add(folder.resolve("stubs")));
    return existing(folders);
  }

  /**
   * conda puts cuDNN and other add-ons beside the other packages, and not into the toolkit's
   * folders.
   */
  private static boolean hasCondaAddOn(Path home) {
    return Disk.isFolder(home.resolve("conda-meta"))
        && Arrays.stream(Component.values())
            .filter(Component::isAddOn)
            .anyMatch(part -> Disk.exists(home.resolve("include").resolve(part.header())));
  }

  /** The HPC SDK has cuda/12.6 and, beside it, math_libs/12.6. */
  private static List<Path> mathLibraries(Path home) {
    return Disk.name(home).matches("\\d+\\.\\d+")
        ? List.of(home.resolve("../../math_libs").resolve(Disk.name(home)))
        : List.of();
  }

  private String staticRuntime() {
    return host.isWindows() ? "cudart_static.lib" : "libcudart_static.a";
  }

  private void checkParts(
      Version version, List<Path> includes, List<Path> libraries, List<Path> witnesses) {
    Path header = Disk.find(includes, "cuda_runtime_api.h").orElse(null);
    if (header == null) {
      throw CudaException.of(
          "nvcc %s has no cuda_runtime_api.h beside it; install the cudart development package",
          version);
    }
    witnesses.add(header);
    find("#define\\s+CUDART_VERSION\\s+(\\d+)", Disk.read(header))
        .map(Integer::parseInt)
        .ifPresent(
            code -> checkRelease(version, header, Version.of(code / 1000, code % 1000 / 10)));
    for (String name : List.of(staticRuntime(), "libcudart.so")) {
      Path runtime = Disk.find(libraries, name).orElse(null);
      if (runtime != null) {
        witnesses.add(runtime);
        BinaryReader.evidence(runtime).stream()
            .reduce((first, last) -> last)
            .ifPresent(found -> checkRelease(version, runtime, found.releases().get(0)));
      }
    }
  }

  private static void checkRelease(Version nvcc, Path file, Version release) {
    if (!release.equals(nvcc.release())) {
      throw CudaException.of(
          "cuda-version: nvcc is %s, but %s is from CUDA %s; reinstall this toolkit from one"
              + " release",
          nvcc, file, release);
    }
  }

  private List<String> targets(Path nvcc) {
    // Only the help text has the a and f targets.
    ProcessResult codes = SealedEnvironment.ask(machine, nvcc, "--list-gpu-code");
    if (!codes.output().contains("sm_")) {
      throw new CudaException("its nvcc does not know --list-gpu-code; use CUDA 11.1 or later");
    }
    Stream<String> help =
        SealedEnvironment.ask(machine, nvcc, "--help")
            .output()
            .lines()
            .filter(line -> line.matches(".*'sm_\\d+[af]'.*"));
    return Pattern.compile("sm_\\d+[af]?")
        .matcher(codes.output() + help.collect(joining("\n")))
        .results()
        .map(match -> Architecture.parse(match.group()))
        .distinct()
        .sorted()
        .map(Architecture::target)
        .toList();
  }

  private static Toolkit.CompilerLimits limits(String config) {
    int msvcEnd = number("_MSC_VER\\s*>=\\s*(\\d+)\\s+#\\s*error", config);
    int clangEnd = number("__clang_major__\\s*>=\\s*(\\d+)", config);
    return new Toolkit.CompilerLimits(
        number("__GNUC__\\s*>\\s*(\\d+)\\s+#\\s*error", config),
        Math.max(0, clangEnd - 1),
        number("_MSC_VER\\s*<\\s*(\\d+)\\s*\\|\\|", config),
        Math.max(0, msvcEnd - 1));
  }

  private static int number(String regex, String text) {
    return find(regex, text).map(Integer::parseInt).orElse(0);
  }

  private List<Path> flagged(String name, String flag, String settings) {
    return UserInput.shellWords(setting(name, settings).orElse("")).stream()
        .filter(word -> word.startsWith(flag) && !word.equals("-isystem"))
        .map(word -> host.path(word.substring(flag.length())))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static List<Path> existing(List<Path> folders) {
    return folders.stream().filter(Disk::isFolder).map(Disk::real).distinct().toList();
  }

  private static Optional<String> setting(String name, String settings) {
    return find("(?m)^#\\$ " + name + "=(.*\\S)", settings);
  }

  private static Optional<String> find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().findFirst().map(match -> match.group(1));
  }
}
