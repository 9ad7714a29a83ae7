package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.binary.DynamicTables;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the libraries that built ones need, and adds those that the project wants shipped. */
final class BundledLibraries {
  private final Target target;
  private final BuildOutput built;
  private final List<Path> folders;

  BundledLibraries(Target target, BuildOutput built) {
    this.target = target;
    this.built = built;
    folders =
        Stream.of(
                built.libraryFolders(),
                target instanceof Target.Cuda cuda
                    ? cuda.toolkit.libraryFolders()
                    : List.<Path>of(),
                target.compiler().libraryFolders())
            .flatMap(List::stream)
            .flatMap(folder -> Stream.of(folder, folder.resolveSibling("bin")))
            .toList();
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

  /** A path is always shipped. A name is shipped by the variants that need it. */
  List<BuiltFile> withBundled(List<String> bundled) {
    List<BuiltFile> files = new ArrayList<>(built.files());
    for (String path : bundled.stream().filter(UserInput::isPath).toList()) {
      Path file = target.project().resolve(path);
      if (!Files.isRegularFile(file)) {
        throw CudaException.of(
            "%s names %s, but there is no file %s. Give a library's name, or its path from the"
                + " project's folder.",
            Option.BUNDLED_LIBRARIES, path, file);
      }
      files.add(
          dependency(
              file,
              BinaryReader.tables(file, symbol -> false)
                  .map(DynamicTables::soname)
                  .orElse(Disk.name(file))));
    }
    for (int i = 0; i < files.size() && !bundled.isEmpty(); i++) {
      for (String need :
          BinaryReader.tables(files.get(i).path(), symbol -> false)
              .map(DynamicTables::needs)
              .orElse(List.of())) {
        boolean wanted =
            bundled.stream()
                .anyMatch(name -> CudaLibraries.stem(name).equals(CudaLibraries.stem(need)));
        if (wanted && files.stream().noneMatch(file -> file.fileName().equalsIgnoreCase(need))) {
          Optional<Path> found = locate(need);
          if (found.isEmpty() || Disk.parent(found.get()).endsWith("stubs")) {
            throw CudaException.of(
                "%s names %s, which is in none of the link folders. Give its path instead.",
                Option.BUNDLED_LIBRARIES, need);
          }
          files.add(dependency(found.get(), need));
        }
      }
    }
    return files;
  }

  private BuiltFile dependency(Path file, String fileName) {
    return new BuiltFile(
        NativeFile.Kind.DEPENDENCY,
        fileName,
        file,
        fileName,
        target.options().naming().path(target.project(), target.variant(), fileName),
        List.of());
  }
}
