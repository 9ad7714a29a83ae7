package io.github.cudamaven.loader;

import io.github.cudamaven.loader.internal.Renames;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Puts libraries on disk once, in a folder named by their content, and checks them on every use.
 */
final class Extraction {
  // Shared by every copy of this class in the JVM, which may hold a file's lock only once.
  private static final Object JVM_LOCK = "io.github.cudamaven.loader.Extraction".intern();
  private static final int BUILDS_KEPT = 8;
  private static final long IN_USE_MILLIS = TimeUnit.HOURS.toMillis(1);

  private Extraction() {}

  /**
   * Returns the folder that holds the files.
   *
   * @param content stands for the bytes of one build
   * @param copy tells that build's copies apart
   */
  static Path extract(String project, long content, String copy, List<? extends CachedFile> files)
      throws IOException {
    StringBuilder problems = new StringBuilder();
    for (String candidate : CacheFolders.candidates()) {
      try {
        Path home = CacheFolders.open(candidate).resolve(project);
        Path build = home.resolve(Long.toHexString(content));
        Path folder = build.resolve(copy);
        CacheFolders.create(folder);
        build.toFile().setLastModified(System.currentTimeMillis());
        for (CachedFile file : files) {
          place(file, folder.resolve(file.name), home);
        }
        return folder;
      } catch (IOException | UncheckedIOException | InvalidPathException e) {
        problems.append("\n  ").append(candidate).append(": ").append(e);
      }
    }
    throw new IOException(
        "there is no safe place to extract it to:"
            + problems
            + "\nSet -D"
            + CacheFolders.PROPERTY
            + " to a folder that only you can write to, with free space, on a file system without"
            + " noexec");
  }

  private static void place(CachedFile file, Path target, Path project) throws IOException {
    if (!isIntact(file, target)) {
      synchronized (JVM_LOCK) {
        try (RandomAccessFile lock = new RandomAccessFile(project.resolve("lock").toFile(), "rw")) {
          lock.getChannel().lock();
          if (!isIntact(file, target)) {
            prune(project);
            write(file, target);
          }
        }
      }
    }
    // A copied cache may have lost the bit; on a noexec mount, setting it does not help.
    if (!Files.isExecutable(target)
        && !(target.toFile().setExecutable(true) && Files.isExecutable(target))) {
      throw new IOException("files there cannot be executed (noexec)");
    }
  }

  private static boolean isIntact(CachedFile file, Path target) throws IOException {
    return target.toFile().canRead()
        && !Files.isSymbolicLink(target)
        && file.isIntact(target.toFile());
  }

  private static void write(CachedFile file, Path target) throws IOException {
    // One name, used under the lock: what a killed JVM leaves is overwritten by the next.
    Path partial = target.resolveSibling(target.getFileName() + ".part");
    try {
      file.write(partial.toFile());
      Renames.replace(partial, target);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /** Removes the least recently used builds of a project. One that Windows holds open stays. */
  private static void prune(Path project) {
    TreeMap<String, File> byAge = new TreeMap<>();
    for (File build : children(project.toFile())) {
      if (build.isDirectory()) {
        byAge.put(Long.toString(Long.MAX_VALUE - build.lastModified()) + build.getName(), build);
      }
    }
    int rank = 0;
    for (File build : byAge.values()) {
      if (++rank > BUILDS_KEPT
          && build.lastModified() < System.currentTimeMillis() - IN_USE_MILLIS) {
        delete(build);
      }
    }
  }

  private static void delete(File file) {
    if (!Files.isSymbolicLink(file.toPath())) {
      for (File child : children(file)) {
        delete(child);
      }
    }
    file.delete();
  }

  static File[] children(File folder) {
    File[] children = folder.listFiles();
    return children == null ? new File[0] : children;
  }
}
