package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.binary.DynamicTables;
import io.github.cudamaven.core.jar.LinkedLibrary;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.library.LibraryFile;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import io.github.cudamaven.loader.nvidia.LibraryVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds, on this machine, the shared libraries that built ones need. */
final class NeededLibraries {
  private final BuildOutput built;
  private final List<Path> folders;

  NeededLibraries(Target target, BuildOutput built) {
    this.built = built;
    Platform platform = target.platform();
    List<Path> linked = new ArrayList<>(built.libraryFolders());
    if (target instanceof Target.Cuda cuda) {
      linked.addAll(cuda.toolkit.libraryFolders());
    }
    if (target.hasCompiler()) {
      linked.addAll(target.compiler().libraryFolders());
    } else if (platform == Platform.find(Platform.hostName()) && platform.os().equals("linux")) {
      // Where this machine has its C library.
      String debian = "/lib/" + platform.arch() + "-linux-gnu";
      linked.addAll(List.of(Path.of("/usr" + debian), Path.of(debian), Path.of("/usr/lib64")));
    }
    Stream<Path> all =
        platform.isWindows()
            ? linked.stream().flatMap(NeededLibraries::withDllFolders)
            : linked.stream();
    folders = all.distinct().toList();
  }

  /** lib goes with bin, and lib/x64 with bin or bin/x64; cuDNN has lib/12.9/x64 and bin/12.9. */
  private static Stream<Path> withDllFolders(Path folder) {
    List<Path> found = new ArrayList<>(List.of(folder, folder.resolveSibling("bin")));
    Path lib = folder;
    for (int depth = 0; depth < 3 && lib != null; depth++, lib = lib.getParent()) {
      if (lib.endsWith("lib")) {
        Path bin = lib.resolveSibling("bin");
        Path same = bin.resolve(lib.relativize(folder));
        found.addAll(
            List.of(same, Disk.parent(same), bin, bin.resolve("x64"), bin.resolve("x86_64")));
      }
    }
    return found.stream();
  }

  /**
   * A library that was linked as libx.so is needed by its SONAME, which may not exist beside it, as
   * with stubs.
   */
  Optional<Path> locate(String need) {
    for (BuiltFile file : built.files()) {
      if (file.fileName().equals(need)) {
        return Optional.of(file.path());
      }
    }
    return Disk.find(folders, need)
        .or(() -> Disk.find(folders, need.replaceFirst("\\.so\\..*", ".so")));
  }

  /** The same, unless it is a stub. */
  Optional<Path> locateReal(String need) {
    return locate(need).filter(file -> !Disk.parent(file).endsWith("stubs"));
  }

  /** The names of the libraries that a file is linked with. */
  static List<String> needsOf(Path file) {
    return BinaryReader.tables(file, symbol -> false)
        .map(DynamicTables::neededNames)
        .orElse(List.of());
  }

  /** Those that one of NVIDIA's libraries opens as it runs, where they are installed. */
  List<String> openedBy(String name, Path file) {
    if (!CudaLibraries.opensOthers(name)) {
      return List.of();
    }
    Map<String, String> byBase = new TreeMap<>();
    Stream.concat(Stream.of(Disk.parent(file)), folders.stream())
        .flatMap(folder -> Disk.children(folder, CudaLibraries::isRunTimeName).stream())
        .map(Disk::name)
        .filter(other -> CudaLibraries.opens(name, other))
        .forEach(other -> byBase.putIfAbsent(CudaLibraries.base(other), other));
    return List.copyOf(byBase.values());
  }

  /** What a file was linked against of NVIDIA's, directly or through those libraries. */
  List<LinkedLibrary> linkedBy(Path file) {
    Map<String, Set<String>> imports = new LinkedHashMap<>();
    List<String> direct = needsOf(file);
    collect(file, direct, imports);
    // NVIDIA's libraries take any version of each other that has the functions that they call.
    List<String> parts = direct.stream().map(CudaLibraries::part).toList();
    List<LinkedLibrary> linked = new ArrayList<>();
    imports.forEach(
        (name, used) -> linked.add(describe(name, used, parts.contains(CudaLibraries.part(name)))));
    return linked;
  }

  private LinkedLibrary describe(String name, Set<String> used, boolean withVersion) {
    Path file = locate(name).orElse(null);
    DynamicTables tables =
        file == null ? null : BinaryReader.tables(file, used::contains).orElse(null);
    if (file == null || tables == null) {
      return new LinkedLibrary(name, null, new TreeSet<>());
    }
    Version version = withVersion ? versionOf(file).orElse(null) : null;
    return new LinkedLibrary(name, version, new TreeSet<>(tables.exports()));
  }

  private static Optional<Version> versionOf(Path library) {
    return Disk.unchecked(() -> Optional.ofNullable(LibraryVersion.of(Disk.forReading(library))));
  }

  private void collect(Path user, List<String> needs, Map<String, Set<String>> imports) {
    for (String need : needs.stream().filter(CudaLibraries::isRedistributable).toList()) {
      String part = CudaLibraries.part(need);
      boolean first = !imports.containsKey(need);
      Set<String> symbols = imports.computeIfAbsent(need, key -> new HashSet<>());
      // Within one part, the functions are private, and differ from version to version.
      if (!CudaLibraries.part(Disk.name(user)).equals(part)
          || !CudaLibraries.isNvidias(Disk.name(user))) {
        symbols.addAll(importsOf(user));
      }
      Path library = first ? locateReal(need).orElse(null) : null;
      if (library != null) {
        Stream<String> opened =
            openedBy(need, library).stream()
                .filter(other -> !CudaLibraries.part(other).equals(part));
        collect(library, Stream.concat(needsOf(library).stream(), opened).toList(), imports);
      }
    }
  }

  private static Collection<String> importsOf(Path library) {
    try (LibraryFile tables = LibraryFile.open(Disk.forReading(library))) {
      return tables.imports();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
