package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.launcher.CompileServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Gathers what the compiles and links of one CMake build read, as one list. */
final class BuildReads {
  /** How the depfile of a target's link ends. */
  static final String LINK_DEPFILE = ".link.d";

  private final HostToolchain toolchain;
  private final Path build;
  private final Set<String> files = new HashSet<>();
  private final Set<String> searched = new HashSet<>();
  private Dependencies.Coverage coverage = Dependencies.Coverage.COMPLETE;

  BuildReads(HostToolchain toolchain, Path build) {
    this.toolchain = toolchain;
    this.build = build;
  }

  void add(Dependencies call) {
    call.all().forEach(files::add);
    searched.addAll(call.searchPath());
    coverage = Collections.max(List.of(coverage, call.coverage()));
  }

  /** {@code made} are the files that the build has left in its folder. */
  void addLink(FileApi.CmakeTarget target, List<Path> made, Set<Path> derived) {
    OptionWords options = new OptionWords(target.linkOptions(), build);
    List<Path> read =
        new ArrayList<>(
            options.files().stream()
                .filter(name -> !name.endsWith(LINK_DEPFILE))
                .map(build::resolve)
                .toList());
    Optional<Path> depfile =
        made.stream().filter(file -> file.endsWith(target.name() + LINK_DEPFILE)).findFirst();
    depfile.ifPresent(
        file ->
            Depfile.linker(Disk.read(file), Disk.parent(file))
                .forEach(name -> read.add(file.resolveSibling(name))));
    // On Windows, a link that must run in every build would have everything compiled with it.
    boolean known = depfile.isPresent() || !CompileServer.isAvailable(toolchain.machine);
    add(
        toolchain.linked(
            build,
            read.stream()
                .filter(file -> !derived.contains(file.normalize()))
                .map(Path::toString)
                .toList(),
            options,
            known));
  }

  /** For commands that the engine did not run: what Ninja, depfiles and the old FindCUDA list. */
  void addListed(List<String> byNinja, List<Path> made, List<String> searchPath) {
    List<String> read = new ArrayList<>(byNinja);
    for (Path file : made) {
      if (Disk.name(file).endsWith(".d")
          && !Disk.name(file).endsWith(LINK_DEPFILE)
          && Files.isRegularFile(file)) {
        read.addAll(Depfile.make(Disk.read(file)));
      } else if (Disk.name(file).endsWith(".depend")) {
        Pattern.compile("(?m)^ \"(.*)\"$")
            .matcher(Disk.read(file))
            .results()
            .forEach(match -> read.add(match.group(1)));
      }
    }
    add(
        Dependencies.of(
            read.stream()
                .filter(name -> Depfile.isFile(build, name))
                .map(name -> build.resolve(name).toString())
                .toList(),
            searchPath.stream().map(name -> build.resolve(name).toString()).toList(),
            Dependencies.Coverage.COMPLETE,
            toolchain.target.project().basedir()));
  }

  Dependencies all(boolean steady) {
    return Dependencies.of(
        files,
        searched,
        steady ? coverage : Dependencies.Coverage.INCOMPLETE,
        UnaryOperator.identity());
  }
}
