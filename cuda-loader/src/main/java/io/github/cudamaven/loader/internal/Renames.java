package io.github.cudamaven.loader.internal;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Renames that outlast a virus scanner. */
public final class Renames {
  private static final int LONGEST_WAIT_MILLIS = 2000;

  private Renames() {}

  /**
   * Puts a file in another's place, whole or not at all. Windows refuses while another program has
   * either open, as a scanner has each new file, so there it is tried for about three seconds,
   * whether or not the thread is interrupted.
   */
  public static void replace(Path source, Path target) throws IOException {
    boolean interrupted = false;
    try {
      for (int wait = 25; ; wait *= 2) {
        try {
          Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
          return;
        } catch (FileSystemException e) {
          if (File.separatorChar != '\\' || wait > LONGEST_WAIT_MILLIS || !Files.exists(source)) {
            throw e;
          }
        }
        interrupted |= Thread.interrupted();
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(wait));
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
