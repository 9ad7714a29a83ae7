package io.github.cudamaven.loader;

import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import io.github.cudamaven.loader.library.LibraryFile;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.io.File;
import java.io.IOException;
import java.util.Locale;

/** The libraries in this process, whichever class loader or copy of cuda-loader loaded them. */
final class ProcessLibraries {
  // System properties are the one map that all class loaders share.
  private static final String CLAIM = "cuda.loader.claimed.";
  private static final String LOADED = "cuda.loader.loaded.";

  private ProcessLibraries() {}

  /**
   * Asks that a name stand for this content. Returns false if it stands for another; the answer
   * stays the same for as long as the JVM runs.
   */
  static boolean claim(String name, String content) {
    Object earlier =
        System.getProperties().putIfAbsent(CLAIM + name.toLowerCase(Locale.ROOT), content);
    return earlier == null || earlier.equals(content);
  }

  /** Two versions of a library share C++ statics even if their file names differ. */
  static boolean claimStatics(String library, String content) {
    return claim("name." + library, content);
  }

  static boolean isClaimed(String name) {
    return System.getProperty(CLAIM + name.toLowerCase(Locale.ROOT)) != null;
  }

  /** Notes that a library of this name has been loaded for Java, and so is no plugin. */
  static void noteOwn(String name) {
    claim("own." + name, "");
  }

  static boolean isOwn(String name) {
    return isClaimed("own." + name);
  }

  /** Only Linux lists a process's libraries for Java to read. */
  static void noteLoaded(File library) {
    if (File.separatorChar != '/') {
      System.getProperties()
          .putIfAbsent(LOADED + library.getName().toLowerCase(Locale.ROOT), library.getPath());
    }
  }

  /** The library that others bind to by this name, or null. Its file may have been deleted. */
  static @Nullable File find(String name) throws IOException {
    File maps = new File("/proc/self/maps");
    if (!maps.canRead()) {
      String noted = System.getProperty(LOADED + name.toLowerCase(Locale.ROOT));
      return noted == null ? null : new File(noted);
    }
    // Other loaders extract libx.so as libx123.so, and then delete it.
    String stem = CudaLibraries.stem(name);
    for (String line : Streams.text(maps).split("\n")) {
      if (line.contains(" r-xp ")
          && line.substring(line.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT).contains(stem)) {
        File file =
            new File(line.substring(Math.max(0, line.indexOf('/'))).replace(" (deleted)", ""));
        if (line.endsWith(" (deleted)") ? mayHaveBeen(file, name) : hasName(file, name)) {
          return file;
        }
      }
    }
    return null;
  }

  private static boolean mayHaveBeen(File deleted, String name) {
    return CudaLibraries.isNvidias(name)
        ? deleted.getName().startsWith(name)
        : deleted.getName().contains(".so") || deleted.getName().endsWith(".tmp");
  }

  private static boolean hasName(File library, String name) {
    try (LibraryFile file = LibraryFile.open(library)) {
      return name.equals(file.soname() == null ? library.getName() : file.soname());
    } catch (IOException notALibrary) {
      return false;
    }
  }
}
