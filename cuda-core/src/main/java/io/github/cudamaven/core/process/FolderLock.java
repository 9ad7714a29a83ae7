package io.github.cudamaven.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps other builds out of a build folder. The system releases it when the process ends.
 *
 * <p>It locks a file in the folder, which every build of that folder sees, and one in the cache,
 * which outlives a clean. Each says who holds it, until it is released in good order.
 */
public final class FolderLock implements AutoCloseable {
  private static final int POLL_MILLIS = 100;
  // Closing any channel of a file would release the lock that another thread has on it.
  private static final Set<Path> IN_THIS_JVM = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final List<FileChannel> channels = new ArrayList<>();
  private final Log log;
  private boolean entered;
  private boolean announced;
  private boolean leftInOrder = true;

  private FolderLock(Path folder, Log log) {
    this.folder = folder;
    this.log = log;
  }

  /** Waits until the folder is free, and until no program of an earlier build works in it. */
  public static FolderLock acquire(Machine machine, Path folder) {
    FolderLock lock = new FolderLock(folder, machine.log());
    try {
      lock.lockAll(machine);
      return lock;
    } catch (InterruptedException e) {
      lock.close();
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  private void lockAll(Machine machine) throws InterruptedException {
    while (!IN_THIS_JVM.add(folder)) {
      waitFor("another build in this process");
    }
    entered = true;
    Path outside = machine.cache().resolve("locks").resolve(Hashes.of(List.of(folder.toString())));
    for (Path file : List.of(outside, folder.resolve("lock"))) {
      try {
        lock(file);
      } catch (IOException | UncheckedIOException e) {
        // The cache may be read-only, and a network drive may have no locks.
        if (channels.isEmpty() && !file.equals(outside)) {
          throw new UncheckedIOException("cannot lock " + file + ": " + e, new IOException(e));
        }
        log.debug("Not locked: " + e);
      }
    }
    if (!leftInOrder) {
      Orphans.end(machine, folder);
    }
  }

  private void lock(Path file) throws IOException, InterruptedException {
    while (true) {
      Disk.folder(Disk.parent(file));
      boolean existed = Disk.exists(file);
      FileChannel channel =
          FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      try {
        // Past the text, which Windows would not let others read.
        if (channel.tryLock(Integer.MAX_VALUE, 1, false) != null) {
          leftInOrder &= existed && channel.size() == 0;
          String holder =
              "process " + ProcessHandle.current().pid() + " of " + System.getProperty("user.name");
          channel.truncate(0).write(ByteBuffer.wrap(holder.getBytes(UTF_8)));
          channels.add(channel);
          return;
        }
      } finally {
        if (!channels.contains(channel)) {
          channel.close();
        }
      }
      waitFor(Disk.exists(file) ? Disk.read(file) : "");
    }
  }

  private void waitFor(String holder) throws InterruptedException {
    if (!announced && !holder.isEmpty()) {
      log.info("Waiting for " + holder + ", which is building in " + folder);
      announced = true;
    }
    Thread.sleep(POLL_MILLIS);
  }

  @Override
  public void close() {
    for (FileChannel channel : channels) {
      try (channel) {
        channel.truncate(0);
      } catch (IOException e) {
        log.debug("The lock still names this process: " + e);
      }
    }
    channels.clear();
    if (entered) {
      entered = false;
      IN_THIS_JVM.remove(folder);
    }
  }
}
