package io.github.cudamaven.loader;

import io.github.cudamaven.loader.internal.Renames;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Puts files on disk once, in a folder named by their content, and checks them on every use. */
final class Extraction {
  // Shared by every copy of this class in the JVM, which may hold a file's lock only once.
  private static final Object JVM_LOCK = "io.github.cudamaven.loader.Extraction".intern();
  private static final long POLL_NANOS = 20_000_000;

  private Extraction() {}

  /**
   * Returns the folder that holds the files. They stay there for as long as this JVM may use them.
   *
   * @param content stands for the bytes of one build
   * @param copy tells that build's copies apart
   */
  static File extract(String project, long content, String copy, List<? extends CachedFile> files) {
    Map<String, Refusal> problems = new LinkedHashMap<>();
    for (boolean usual : new boolean[] {true, false}) {
      for (String candidate : usual ? CacheFolders.candidates() : CacheFolders.lastResorts()) {
        try {
          if (!problems.containsKey(candidate)) {
            File build =
                new File(
                    new File(CacheFolders.open(candidate), project), Long.toHexString(content));
            return extractTo(build, new File(build, copy), files);
          }
        } catch (OtherWriters.Unsafe e) {
          problems.put(candidate, Refusal.of(e, e.fix));
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
          problems.put(candidate, new Refusal(e.toString(), CacheFolders.ADVICE));
        }
      }
    }
    throw nowhere(problems);
  }

  private static Refusal nowhere(Map<String, Refusal> problems) {
    String fix = CacheFolders.ADVICE;
    List<String> lines = new ArrayList<>();
    for (Map.Entry<String, Refusal> each : problems.entrySet()) {
      lines.add(each.getKey() + ": " + each.getValue().why);
      fix = fix.equals(CacheFolders.ADVICE) ? each.getValue().fix : fix;
    }
    String why = "there is no safe place to extract it to";
    return lines.size() == 1
        ? new Refusal(why + "; not " + lines.get(0), fix)
        : new Refusal(why, fix).after(lines);
  }

  private static File extractTo(File build, File folder, List<? extends CachedFile> files)
      throws IOException {
    CacheFolders.create(folder);
    BuildsInUse use = BuildsInUse.of(build);
    if (use != null) {
      use.run();
    }
    for (CachedFile file : files) {
      File target = new File(folder, file.path);
      if (!isIntact(file, target)) {
        writeOnce(file, folder, build.getParentFile());
      }
      // A copied cache may have lost the bit; on a noexec mount, setting it does not help.
      if (!target.canExecute() && !(target.setExecutable(true) && target.canExecute())) {
        throw new IOException("files there cannot be executed (noexec)");
      }
    }
    return folder;
  }

  private static boolean isIntact(CachedFile file, File target) throws IOException {
    return target.canRead() && file.isIntact(target);
  }

  private static void writeOnce(CachedFile file, File folder, File project) throws IOException {
    synchronized (JVM_LOCK) {
      try (RandomAccessFile lock = new RandomAccessFile(new File(project, "lock"), "rw")) {
        await(lock);
        if (!isIntact(file, new File(folder, file.path))) {
          BuildsInUse.prune(project);
          write(file, folder);
        }
      }
    }
  }

  /** An interrupt would end FileChannel.lock, and the load with it. */
  private static void await(RandomAccessFile lock) throws IOException {
    boolean interrupted = false;
    try {
      while (lock.getChannel().tryLock() == null) {
        LockSupport.parkNanos(POLL_NANOS);
        interrupted |= Thread.interrupted();
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void write(CachedFile file, File folder) throws IOException {
    File target = new File(folder, file.path);
    CacheFolders.create(target.getParentFile());
    // One name, used under the lock: what a killed JVM leaves is overwritten by the next.
    File partial = new File(target + ".part");
    try {
      file.write(partial, folder);
      Renames.replace(partial.toPath(), target.toPath());
    } finally {
      Files.deleteIfExists(partial.toPath());
    }
  }

  static File[] children(File folder) {
    File[] children = folder.listFiles();
    return children == null ? new File[0] : children;
  }
}
