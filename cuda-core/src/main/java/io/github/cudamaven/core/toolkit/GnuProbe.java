package io.github.cudamaven.core.toolkit;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Asks a g++ or clang++ what it is. */
public final class GnuProbe {
  private record Facts(
      boolean clang,
      String version,
      String triple,
      String identity,
      List<String> libraries,
      boolean linkerWritesDepfile,
      String specs) {}

  private GnuProbe() {}

  public static HostCompiler identify(Machine machine, Path compiler) {
    Host host = machine.host();
    // The compiler may find its assembler and linker on PATH, and a wrapper its compiler.
    List<String> key = new ArrayList<>(List.of(compiler.toString()));
    Stream.of("as", "ld").forEach(program -> key.add(host.which(program).toString()));
    String behind = isWrapper(compiler) ? commandsBehind(machine, compiler) : "";
    key.addAll(List.of(behind, host.environment().getOrDefault("LD_LIBRARY_PATH", "")));
    Facts facts =
        ProbeCache.get(
            machine, key, Facts.class, witnesses -> probe(machine, compiler, behind, witnesses));
    String system = facts.triple().contains("linux") ? "linux" : "other";
    if (facts.triple().matches(".*(mingw|windows-gnu).*")) {
      system = "windows";
    } else if (facts.triple().contains("-apple-")) {
      system = "macos";
    }
    return new HostCompiler(
        facts.clang() ? HostCompiler.Family.CLANG : HostCompiler.Family.GCC,
        compiler,
        Version.parse(facts.version()),
        Platform.find(system + "-" + facts.triple().split("-")[0]),
        facts.identity(),
        facts.libraries().stream().map(host::path).toList(),
        Map.of(),
        facts.linkerWritesDepfile(),
        facts.specs());
  }

  /** A script, or a link to a program such as ccache. */
  private static boolean isWrapper(Path compiler) {
    return ProgramFiles.isScript(compiler)
        || !Disk.name(Disk.real(compiler)).matches(".*(\\+\\+|gcc|clang).*");
  }

  /**
   * A wrapper can choose by anything at all, so each build asks what it would run, and with which
   * options.
   */
  private static String commandsBehind(Machine machine, Path compiler) {
    String[] options = {"-###", "-pipe", "-x", "c++", "-", "-o", "probe"};
    // The name of the temporary object differs each time.
    return SealedEnvironment.ask(machine, compiler, options)
        .output()
        .replaceAll("[^\\s\"=]*[/\\\\](cc\\w{6}|-?-\\w{6})\\.(o|res)\\b", "");
  }

  private static Facts probe(Machine machine, Path compiler, String behind, List<Path> witnesses) {
    Host host = machine.host();
    UnaryOperator<String> ask =
        option -> SealedEnvironment.ask(machine, compiler, option).output().strip();
    String banner = ask.apply("--version");
    boolean clang = banner.contains("clang");
    Matcher version =
        Pattern.compile("^\\d+(\\.\\d+)*")
            .matcher(ask.apply(clang ? "-dumpversion" : "-dumpfullversion"));
    if (!version.find()) {
      throw new CudaException("it does not answer as g++ or clang++ does");
    }
    List<Path> programs = new ArrayList<>(List.of(compiler));
    for (String program : List.of("cc1plus", "cc1", "as", "collect2", "ld", "lto1")) {
      host.which(ask.apply("-print-prog-name=" + program)).ifPresent(programs::add);
    }
    Path specs = host.path(ask.apply("-print-file-name=specs"));
    programs.add(specs);
    List<String> libraries =
        Pattern.compile("(?m)^libraries: =?(.*)")
            .matcher(ask.apply("-print-search-dirs"))
            .results()
            .flatMap(match -> Arrays.stream(match.group(1).split(host.pathSeparator())))
            .map(host::path)
            .filter(Disk::isFolder)
            .map(folder -> Disk.real(folder).toString())
            .distinct()
            .toList();
    String identity =
        Hashes.of(List.of(banner, behind, ProgramFiles.identity(machine, programs, witnesses)));
    return new Facts(
        clang,
        version.group(),
        ask.apply("-dumpmachine"),
        identity,
        libraries,
        ask.apply("-Wl,--help").contains("--dependency-file"),
        Disk.isFile(specs) ? withoutRpath(Disk.read(specs)) : "");
  }

  /** conda's g++ adds its own lib folder as an RPATH to every link, through its specs file. */
  private static String withoutRpath(String specs) {
    return Arrays.stream(specs.split("\\n\\n+"))
        .filter(spec -> spec.contains("-rpath "))
        .map(spec -> spec.replaceAll("-rpath [^}]*(?=})", "") + "\n\n")
        .collect(joining());
  }
}
