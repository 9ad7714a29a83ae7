package io.github.cudamaven.core;

import io.github.cudamaven.core.base.Stamp;
import java.nio.file.Path;

/** Waits for a file to be old enough. Nothing can set the time of a file's last change. */
public final class Ages {
  /** From this age on, a build trusts a file's stamp. */
  public static final long SETTLED_MILLIS = 2000;

  private Ages() {}

  public static long of(Path file) {
    return System.currentTimeMillis() - Stamp.of(file).changedMillis();
  }

  public static void waitUntilSettled(Path file) throws InterruptedException {
    while (of(file) <= SETTLED_MILLIS) {
      Thread.sleep(50);
    }
  }
}
