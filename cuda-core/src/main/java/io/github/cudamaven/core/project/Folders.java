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
  /** Resolves the symbolic links in the module's own path, and finds the checkout around it. */
  public static Folders of(Path basedir, Path build, Path classes, Path testClasses) {
    Path real = Disk.real(basedir);
    UnaryOperator<Path> moved =
        path -> path.startsWith(basedir) ? real.resolve(basedir.relativize(path)) : path;
    Path top = top(real);
    return new Folders(
        real, top, moved.apply(build), moved.apply(classes), moved.apply(testClasses));
  }

  /**
   * The repository's root; without one, the outermost parent project. Where the build tool starts
   * plays no part.
   */
  private static Path top(Path basedir) {
    Path top = basedir;
    for (Path folder = basedir; folder.getParent() != null; folder = folder.getParent()) {
      if (Disk.exists(folder.resolve(".git"))) {
        return folder;
      }
      if (Disk.exists(folder.resolve("pom.xml"))) {
        top = folder;
      }
    }
    return top;
  }

  /** Whether a file belongs to the checkout, and not to the system or to a build. */
  public boolean owns(Path path) {
    return path.startsWith(root) && !path.startsWith(build);
  }
}
