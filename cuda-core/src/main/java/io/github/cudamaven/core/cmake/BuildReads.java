package io.github.cudamaven.core.cmake;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.Dependencies.Coverage;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.launcher.CompileServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Gathers what the compiles and links of one CMake build read, as one list. */
final class BuildReads {
  /** How the depfile of a target's link ends. */
  static final String LINK_DEPFILE = ".link.d";

  private static final Pattern OBJECT =
      Pattern.compile(".*\\.dir/.*(?<!cmake_device_link)\\.(o|obj)");
  private static final Pattern QUOTED = Pattern.compile("(?m)^ \"(.*)\"$");

  private final HostToolchain toolchain;
  private final Path build;
  private final List<Path> made;
  private final List<FileApi.CmakeTarget> targets;
  private final Set<Path> derived;
  private final Set<String> files = new HashSet<>();
  private final Set<String> searched = new HashSet<>();
  private Coverage coverage = Coverage.COMPLETE;

  /** The build has left {@code entries} in its folder, and the engine has {@code compiled} some. */
  BuildReads(
      HostToolchain toolchain,
      Set<String> entries,
      List<FileApi.CmakeTarget> targets,
      Map<Path, Dependencies> compiled) {
    this.toolchain = toolchain;
    build = BuildFolder.of(toolchain.target).path();
    this.targets = targets;
    made = entries.stream().map(build::resolve).toList();
    derived = new HashSet<>(compiled.keySet());
    targets.forEach(each -> derived.add(each.artifact()));
    compiled.values().forEach(this::add);
    for (FileApi.CmakeTarget each : targets) {
      boolean linked = each.isShared() || each.type().equals("EXECUTABLE");
      if (linked && Disk.exists(requireNonNull(each.artifact()))) {
        addLink(each);
      }
    }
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
    List<Path> read = new ArrayList<>(options.files().stream().map(build::resolve).toList());
    read.removeIf(file -> Disk.name(file).endsWith(LINK_DEPFILE));
    Path depfile =
        made.stream()
            .filter(file -> file.endsWith(target.name() + LINK_DEPFILE))
            .findFirst()
            .orElse(null);
    if (depfile != null) {
      Depfile.linker(Disk.read(depfile), Disk.parent(depfile))
          .forEach(name -> read.add(depfile.resolveSibling(name)));
    }
    read.removeIf(file -> derived.contains(file.normalize()));
    // On Windows, a link that must run in every build would have everything compiled with it.
    boolean known = depfile != null || !CompileServer.isAvailable(toolchain.machine);
    add(toolchain.linked(build, read.stream().map(Path::toString).toList(), options, known));
  }

  /** For commands that the engine did not run: what Ninja, depfiles and the old FindCUDA list. */
  void addListed(List<String> byNinja, List<String> systemFolders) {
    List<String> searchPath = new ArrayList<>(systemFolders);
    targets.forEach(
        each -> searchPath.addAll(new OptionWords(each.compileOptions(), build).includeFolders()));
    List<String> read = new ArrayList<>(byNinja);
    for (Path file : made) {
      String name = Disk.name(file);
      if (name.endsWith(".d") && !name.endsWith(LINK_DEPFILE) && Disk.isFile(file)) {
        read.addAll(Depfile.make(Disk.read(file)));
      } else if (name.endsWith(".depend")) {
        QUOTED.matcher(Disk.read(file)).results().forEach(match -> read.add(match.group(1)));
      }
    }
    read.removeIf(name -> !Depfile.isFile(build, name));
    UnaryOperator<String> names =
        Dependencies.spellings(build, toolchain.target.project().basedir());
    add(Dependencies.of(read, searchPath, Coverage.COMPLETE, names));
  }

  Dependencies all(boolean steady) {
    return Dependencies.of(files, searched, steady ? coverage : Coverage.INCOMPLETE, name -> name);
  }
}
