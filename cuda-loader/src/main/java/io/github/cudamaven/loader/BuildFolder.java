package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Keys;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.internal.Nullable;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/**
 * Finds the build of a module that runs from its classes folder, as in an IDE. That folder holds no
 * trace of it, as it becomes the main jar.
 */
final class BuildFolder {
  private static final int LEVELS = 4;

  private BuildFolder() {}

  /**
   * The list of natives jars for the classes folder that has this resource; null if it has none.
   */
  static @Nullable File list(File resource, String path) throws IOException {
    File classes = resource;
    for (int i = path.split("/").length; i > 0; i--) {
      classes = classes.getParentFile();
    }
    File above = classes.getParentFile();
    for (int i = 0; i < LEVELS && above != null; i++, above = above.getParentFile()) {
      for (String folder : new String[] {"cuda/", "target/cuda/"}) {
        File list = new File(above, folder + Layout.BUILD_JARS);
        if (list.canRead() && hasOwnerOf(list, classes) && isFor(list, classes)) {
          return list;
        }
      }
    }
    return null;
  }

  /** Anyone may have made /tmp/cuda, beside an application that was unpacked into /tmp. */
  private static boolean hasOwnerOf(File list, File classes) throws IOException {
    Object owner = Files.getOwner(classes.toPath());
    Path path = list.toPath();
    for (int i = 0;
        i < 3 && path != null && !classes.toPath().startsWith(path);
        i++, path = path.getParent()) {
      if (!Files.getOwner(path, LinkOption.NOFOLLOW_LINKS).equals(owner)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isFor(File list, File classes) throws IOException {
    URL url = list.toURI().toURL();
    String named = Fields.read(new FileInputStream(list)).find(Keys.CLASSES);
    return named != null
        && Resources.file(new URL(url, named))
            .getCanonicalFile()
            .equals(classes.getCanonicalFile());
  }
}
