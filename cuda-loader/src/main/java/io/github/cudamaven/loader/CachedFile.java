package io.github.cudamaven.loader;

import java.io.File;
import java.io.IOException;

/** A file that {@link Extraction} puts on disk. */
abstract class CachedFile {
  /** From the folder of the extraction. */
  final String path;

  CachedFile(String path) {
    this.path = path;
  }

  abstract boolean isIntact(File target) throws IOException;

  /** Fills a file that then takes the target's place. The earlier files are in {@code folder}. */
  abstract void write(File partial, File folder) throws IOException;
}
