package io.github.cudamaven.core.toolkit;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks a g++ or clang++ what it is. */
final class GnuProbe {
  private record Facts(
      boolean clang,
      String version,
      String triple,
      String identity,
      List<String> libraries,
      String specs) {}

  private GnuProbe() {}

  static HostCompiler identify(Machine machine, Path compiler) {
    Host host = machine.host();
    Facts facts =
        ProbeCache.get(
            machine,
            List.of(compiler.toString()),
            Facts.class,
            witnesses -> probe(machine, compiler, witnesses));
    String system = facts.triple().contains("linux") ? "linux" : "other";
    if (facts.triple().matches(".*(mingw|windows-gnu).*")) {
      system = "windows";
    }
    return new HostCompiler(
        facts.clang() ? HostCompiler.Family.CLANG : HostCompiler.Family.GCC,
        compiler,
        Version.parse(facts.version()),
        Platform.find(system + "-" + facts.triple().split("-")[0]),
        facts.identity(),
        facts.libraries().stream().map(host::path).toList(),
        Map.of(),
        facts.specs());
  }

  private static Facts probe(Machine machine, Path compiler, List<Path> witnesses) {
    Host host = machine.host();
    UnaryOperator<String> ask =
        option ->
            machine.ask(SealedEnvironment.of(host), compiler.toString(), option).output().strip();
    String banner = ask.apply("--version");
    boolean clang = banner.contains("clang");
    Matcher version =
        Pattern.compile("^\\d+(\\.\\d+)*")
            .matcher(ask.apply(clang ? "-dumpversion" : "-dumpfullversion"));
    if (!version.find()) {
      throw new CudaException("it does not answer as g++ or clang++ does");
    }
    witnesses.add(compiler);
    for (String program : List.of("cc1plus", "as", "ld")) {
      host.which(ask.apply("-print-prog-name=" + program)).ifPresent(witnesses::add);
    }
    Path specs = host.path(ask.apply("-print-file-name=specs"));
    witnesses.add(specs);
    List<String> libraries =
        ask.apply("-print-search-dirs")
            .lines()
            .filter(line -> line.startsWith("libraries: "))
            .flatMap(
                line ->
                    Arrays.stream(
                        line.replaceFirst("libraries: =?", "").split(host.pathSeparator())))
            .map(host::path)
            .filter(Files::isDirectory)
            .map(folder -> Disk.real(folder).toString())
            .distinct()
            .toList();
    String identity =
        Hashes.of(
            List.of(
                banner,
                Hashes.of(compiler),
                witnesses.stream()
                    .filter(Files::isRegularFile)
                    .map(Disk::size)
                    .toList()
                    .toString()));
    return new Facts(
        clang,
        version.group(),
        ask.apply("-dumpmachine"),
        identity,
        libraries,
        Files.isRegularFile(specs) ? withoutRpath(Disk.read(specs)) : "");
  }

  /** conda's g++ adds its own lib folder as an RPATH to every link, through its specs file. */
  private static String withoutRpath(String specs) {
    return Arrays.stream(specs.split("\\n\\n+"))
        .filter(spec -> spec.contains("-rpath "))
        .map(spec -> spec.replaceAll("-rpath [^}]*(?=})", "") + "\n\n")
        .collect(joining());
  }
}
