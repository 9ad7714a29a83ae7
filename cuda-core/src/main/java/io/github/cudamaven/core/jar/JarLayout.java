package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;

/** Decides which jar a variant's files go into, and writes it. */
public interface JarLayout {
  static JarLayout of(Target target) {
    return new SeparateJar(target);
  }

  /** The jar, whether or not it has been written. */
  Path jar();

  /** {@code descriptions} has the manifest and its like, by their paths in the jar. */
  void write(Map<String, byte[]> descriptions, Collection<BuiltFile> files);
}
