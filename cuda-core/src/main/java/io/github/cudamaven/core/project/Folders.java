package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/**
 * Where a module is, and where its output goes.
 *
 * @param root the top of the checkout: paths inside it are passed to compilers as relative ones
 */
public record Folders(Path basedir, Path root, Path build, Path classes, Path testClasses) {
  /** The same folders with the symbolic links in the module's own path resolved. */
  public Folders resolved() {
    Path real = Disk.real(basedir);
    UnaryOperator<Path> moved =
        path -> path.startsWith(basedir) ? real.resolve(basedir.relativize(path)) : path;
    Path top = real.startsWith(Disk.real(root)) ? Disk.real(root) : real;
    return new Folders(
        real, top, moved.apply(build), moved.apply(classes), moved.apply(testClasses));
  }

  /** Whether a file belongs to the checkout, and not to the system or to a build. */
  public boolean owns(Path path) {
    return path.startsWith(root) && !path.startsWith(build);
  }
}
