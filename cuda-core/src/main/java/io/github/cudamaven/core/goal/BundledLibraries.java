package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.binary.DynamicTables;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Bundled;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Adds the libraries that the project wants shipped with its own. */
record BundledLibraries(Target target, BuildOutput built, Log log) {

  /**
   * A path is always shipped. A name is shipped by the variants that need it. One of NVIDIA's
   * brings the others of NVIDIA's that it needs, unless the users provide them.
   */
  List<BuiltFile> withBundled(List<String> typed, List<String> provided) {
    List<Bundled> bundled = typed.stream().map(Bundled::parse).toList();
    NeededLibraries libraries = new NeededLibraries(target, built);
    List<BuiltFile> files = new ArrayList<>(built.files());
    bundled.stream()
        .filter(Bundled::isPath)
        .map(this::byPath)
        .filter(this::belongsHere)
        .forEach(files::add);
    for (int i = 0; i < files.size() && !bundled.isEmpty(); i++) {
      BuiltFile user = files.get(i);
      boolean nvidias =
          user.kind() == NativeFile.Kind.DEPENDENCY
              && CudaLibraries.isRedistributable(user.fileName());
      List<String> needs = new ArrayList<>(NeededLibraries.needsOf(user.path()));
      needs.addAll(nvidias ? libraries.openedBy(user.fileName(), user.path()) : List.of());
      for (String need : needs) {
        Optional<Bundled> item =
            bundled.stream().filter(each -> Bundled.names(each.source(), need)).findFirst();
        boolean brought =
            nvidias
                && CudaLibraries.isRedistributable(need)
                && provided.stream().noneMatch(name -> Bundled.names(name, need));
        if ((brought || item.isPresent())
            && files.stream().noneMatch(file -> file.fileName().equalsIgnoreCase(need))) {
          Optional<Path> beside =
              Disk.find(List.of(Disk.parent(user.path())), need).filter(file -> nvidias);
          Path file =
              beside.or(() -> libraries.locateReal(need)).orElseThrow(() -> notFound(user, need));
          files.add(dependency(file, need, item.orElse(new Bundled(need, null))));
        }
      }
    }
    warnOfUnshipped(files, provided);
    return files;
  }

  /** Many of its functions work without what a library opens, so that is no error. */
  private void warnOfUnshipped(List<BuiltFile> files, List<String> provided) {
    Set<String> shipped = new HashSet<>(files.stream().map(BuiltFile::fileName).toList());
    for (BuiltFile file : files) {
      for (String other :
          CudaLibraries.openedElsewhere(file.fileName(), target.variant().cudaMajor())) {
        if (!built.files().contains(file)
            && provided.stream().noneMatch(name -> Bundled.names(name, other))
            && shipped.add(other)) {
          log.warn(
              String.format(
                  "%s opens %s as it runs, which the toolkit lacks. Add %s to %s to ship it, or to"
                      + " %s to leave it to your users.",
                  file.fileName(),
                  other,
                  CudaLibraries.part(other),
                  Option.COMPONENTS,
                  Option.PROVIDED_LIBRARIES));
        }
      }
    }
  }

  /**
   * One folder of prebuilt libraries serves many platforms, and a path names a library for one of
   * them.
   */
  private boolean belongsHere(BuiltFile file) {
    return built.files().stream().noneMatch(other -> other.fileName().equals(file.fileName()))
        && (!(target instanceof Target.Prebuilt)
            || BinaryReader.tables(file.path(), symbol -> false)
                .filter(tables -> !tables.fits(target.platform()))
                .isEmpty());
  }

  private BuiltFile byPath(Bundled item) {
    Path file = target.project().resolve(item.source());
    if (!Disk.isFile(file)) {
      throw CudaException.of(
          "%s names %s, but there is no file %s. Give a library's name, or its path from the"
              + " project's folder.",
          Option.BUNDLED_LIBRARIES, item.source(), file);
    }
    Optional<String> soname = BinaryReader.tables(file, symbol -> false).map(DynamicTables::soname);
    return dependency(file, soname.orElse(Disk.name(file)), item);
  }

  private static CudaException notFound(BuiltFile user, String need) {
    return CudaException.of(
        "%s needs %s, which is to be shipped, but is in none of the link folders. Give its path in"
            + " %s.",
        user.fileName(), need, Option.BUNDLED_LIBRARIES);
  }

  /** Whatever its name in the jar, it is extracted under the one by which it is needed. */
  private BuiltFile dependency(Path file, String fileName, Bundled item) {
    String inJar = item.nameInJar(target.variant(), fileName);
    String path = target.options().naming().path(target.project(), target.variant(), inJar);
    return new BuiltFile(NativeFile.Kind.DEPENDENCY, fileName, file, fileName, path, List.of());
  }
}
