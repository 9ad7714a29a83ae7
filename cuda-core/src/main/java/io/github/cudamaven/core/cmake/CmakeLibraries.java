package io.github.cudamaven.core.cmake;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.binary.DynamicTables;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.NativeFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Tells which libraries of a configured CMake project are shipped, and collects them once they are
 * built.
 */
record CmakeLibraries(Target target, CmakeProject project, Path build, FileApi api) {
  List<FileApi.CmakeTarget> all() {
    return api.targets(CmakeSettings.buildType(target));
  }

  /** The CPU variant may lack some, which exist only with CUDA. */
  List<String> namedTargets() {
    List<String> existing = all().stream().map(FileApi.CmakeTarget::name).toList();
    List<String> present = project.builtTargets().stream().filter(existing::contains).toList();
    return target instanceof Target.Cpu && !present.isEmpty() ? present : project.builtTargets();
  }

  /** The named targets with the shared libraries that they need, or else every shared library. */
  List<FileApi.CmakeTarget> shipped() {
    List<FileApi.CmakeTarget> all = all();
    List<String> listing =
        all.stream().map(each -> each.name() + " (" + each.type() + ")").toList();
    Set<String> wanted = new HashSet<>();
    for (String name : namedTargets()) {
      Optional<FileApi.CmakeTarget> named =
          all.stream()
              .filter(
                  each ->
                      each.name().equals(name)
                          && (each.isShared()
                              || !each.deviceFiles().isEmpty()
                              || (project.shipsInstalledFiles() && each.type().equals("UTILITY"))))
              .findFirst();
      if (named.isEmpty()) {
        throw new CudaException(
            String.format(
                "%s names %s, which yields no shared library. The project has:",
                Option.CMAKE_TARGETS.element(), name),
            listing,
            "Name a target that is made by add_library(... SHARED ...).");
      }
      wanted.add(named.get().id());
    }
    List<FileApi.CmakeTarget> shipped =
        (wanted.isEmpty() ? all : withDependencies(wanted))
            .stream().filter(FileApi.CmakeTarget::isShared).toList();
    if (shipped.isEmpty()) {
      throw new CudaException(
          "The CMake project yields no shared library. It has:",
          listing,
          "Java can load only what add_library(... SHARED ...) makes.");
    }
    return shipped;
  }

  /** The shipped targets, and all that go into them. */
  List<FileApi.CmakeTarget> built() {
    Stream<FileApi.CmakeTarget> named =
        all().stream().filter(each -> project.targets().contains(each.name()));
    return withDependencies(
        Stream.concat(shipped().stream(), named).map(FileApi.CmakeTarget::id).toList());
  }

  /** Where the project's programs find their shared libraries, as they are built with no RPATH. */
  List<Path> folders() {
    return all().stream()
        .flatMap(
            each ->
                Stream.concat(
                    Stream.ofNullable(each.isShared() ? each.artifact() : null).map(Disk::parent),
                    each.libraryFolders()))
        .distinct()
        .toList();
  }

  /** The targets with these ids, and all that they need. */
  private List<FileApi.CmakeTarget> withDependencies(Collection<String> ids) {
    List<FileApi.CmakeTarget> all = all();
    Set<String> wanted = new HashSet<>(ids);
    for (int size = 0; size < wanted.size(); ) {
      size = wanted.size();
      all.stream()
          .filter(each -> wanted.contains(each.id()))
          .forEach(each -> wanted.addAll(each.dependencies()));
    }
    return all.stream().filter(each -> wanted.contains(each.id())).toList();
  }

  /**
   * Copies each shipped library to its run-time name, and returns those names by the libraries'
   * files.
   */
  Map<String, String> copy() {
    Map<String, String> names = new TreeMap<>();
    for (FileApi.CmakeTarget each : shipped()) {
      Path artifact = each.artifact();
      // A library that is excluded from "all" has no file.
      if (artifact != null && Disk.exists(artifact)) {
        String name =
            BinaryReader.tables(artifact, symbol -> false)
                .map(DynamicTables::soname)
                .orElse(Disk.name(artifact));
        Disk.replace(copyNamed(name), temporary -> Files.copy(artifact, temporary));
        names.put(artifact.toString(), name);
      }
    }
    return names;
  }

  Path copyNamed(String fileName) {
    return target.workFolder().resolve("lib").resolve(fileName);
  }

  /** {@code more} are the other files that are shipped. */
  BuildOutput collect(Map<String, String> copies, FilesRead read, List<BuiltFile> more) {
    List<FileApi.CmakeTarget> shipped =
        shipped().stream()
            .filter(each -> copies.containsKey(String.valueOf(each.artifact())))
            .toList();
    if (shipped.isEmpty()) {
      throw new CudaException(
          "CMake's default target builds no shared library. Name one in "
              + Option.CMAKE_TARGETS.element()
              + ".");
    }
    List<BuiltFile> files = new ArrayList<>();
    for (FileApi.CmakeTarget each : shipped) {
      Path artifact = requireNonNull(each.artifact());

      String ownName = Naming.libraryName(Disk.name(artifact), !target.compiler().isMsvc());
      String name =
          shipped.size() == 1 && project.libraryName() != null ? project.libraryName() : ownName;
      String fileName = requireNonNull(copies.get(artifact.toString()));
      Naming naming = target.options().naming();
      String inJar = naming.fileName(target.variant(), name, ownName, fileName);

      List<Architecture> expected = List.of();
      if (target instanceof Target.Cuda cuda && cuda.architecturesNamed) {
        expected = cuda.architectures;
      }
      files.add(
          new BuiltFile(
              NativeFile.Kind.LIBRARY,
              name,
              copyNamed(fileName),
              fileName,
              naming.path(target.project(), target.variant(), inJar),
              expected));
    }
    files.addAll(more);
    List<Path> folders =
        shipped.stream().flatMap(FileApi.CmakeTarget::libraryFolders).distinct().toList();
    List<String> options =
        built().stream().flatMap(each -> each.compileOptions().stream()).toList();
    return new BuildOutput(files, read, folders).compiledWith(new OptionWords(options, build));
  }
}
