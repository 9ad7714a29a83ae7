package io.github.cudamaven.core.cmake;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.launcher.CompileServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Gathers what the compiles and links of one CMake build read, as one list. */
final class BuildReads {
  /** How the depfile of a target's link ends. */
  static final String LINK_DEPFILE = ".link.d";

  private static final Pattern OBJECT =
      Pattern.compile(".*\\.dir/.*(?<!cmake_device_link)\\.(o|obj)");

  private final HostToolchain toolchain;
  private final Path build;
  private final List<Path> made;
  private final List<FileApi.CmakeTarget> targets;
  private final Set<Path> derived;
  private final Set<String> files = new HashSet<>();
  private final Set<String> searched = new HashSet<>();
  private Dependencies.Coverage coverage = Dependencies.Coverage.COMPLETE;

  /** The build has left {@code entries} in its folder, and the engine has {@code compiled} some. */
  BuildReads(
      HostToolchain toolchain,
      Path build,
      Set<String> entries,
      List<FileApi.CmakeTarget> targets,
      Map<Path, Dependencies> compiled) {
    this.toolchain = toolchain;
    this.build = build;
    this.targets = targets;
    made = entries.stream().map(build::resolve).toList();
    derived = new HashSet<>(compiled.keySet());
    targets.forEach(each -> derived.add(each.artifact()));
    compiled.values().forEach(this::add);
    targets.stream()
        .filter(
            each ->
                each.type().matches("(SHARED|MODULE)_LIBRARY|EXECUTABLE")
                    && Disk.exists(requireNonNull(each.artifact())))
        .forEach(this::addLink);
  }

  /** Whether a target's compiles have gone past the launcher. */
  boolean hasOtherObjects() {
    return made.stream()
        .anyMatch(file -> !derived.contains(file) && OBJECT.matcher(Disk.portable(file)).matches());
  }

  private void add(Dependencies call) {
    call.all().forEach(files::add);
    searched.addAll(call.searchPath());
    coverage = Collections.max(List.of(coverage, call.coverage()));
  }

  private void addLink(FileApi.CmakeTarget target) {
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
  void addListed(List<String> byNinja, List<String> systemFolders) {
    List<String> searchPath = new ArrayList<>(systemFolders);
    targets.forEach(
        each -> searchPath.addAll(new OptionWords(each.compileOptions(), build).includeFolders()));
    List<String> read = new ArrayList<>(byNinja);
    for (Path file : made) {
      if (Disk.name(file).endsWith(".d")
          && !Disk.name(file).endsWith(LINK_DEPFILE)
          && Disk.isFile(file)) {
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
