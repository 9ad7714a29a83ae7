package io.github.cudamaven.core.engine;

import com.sun.management.OperatingSystemMXBean;
import io.github.cudamaven.core.base.Disk;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Shares the cores among every module and variant of a run, the longest waiting work first. */
public final class CoreBudget {

  private static final long BYTES_PER_JOB = 1L << 30;

  private final PriorityQueue<Double> waiting = new PriorityQueue<>(Comparator.reverseOrder());
  private double announced;
  private int used;

  /**
   * The cores available, and no more than one for each GiB of memory, within a container's limits
   * on both.
   */
  static int defaultLimit() {
    int cores = Runtime.getRuntime().availableProcessors();
    Path meminfo = Path.of("/proc/meminfo");
    if (!Files.isReadable(meminfo)) {
      return limit(
          cores,
          ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize(),
          "");
    }
    // The management bean knows this too, but takes a tenth of a second to start.
    long container =
        Stream.of("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
            .map(Path::of)
            .filter(Files::isReadable)
            .map(file -> figures(file).strip())
            .filter(text -> text.matches("\\d{1,18}"))
            .mapToLong(Long::parseLong)
            .min()
            .orElse(Long.MAX_VALUE);
    return limit(cores, container, figures(meminfo));
  }

  /** They change all the time and decide no result, so they are none of a build's observations. */
  private static String figures(Path file) {
    return Disk.unchecked(() -> Files.readString(file));
  }

  static int limit(int cores, long totalMemory, String meminfo) {
    Matcher available = Pattern.compile("MemAvailable:\\s*(\\d+) kB").matcher(meminfo);
    long memory =
        available.find()
            ? Math.min(totalMemory, Long.parseLong(available.group(1)) << 10)
            : totalMemory;
    return (int) Math.max(1, Math.min(cores, memory / BYTES_PER_JOB));
  }

  /**
   * Tells of work to come, or with a negative cost of work given up, so that no step takes more
   * than its share.
   */
  synchronized void announce(double cost) {
    announced += cost;
  }

  /**
   * Waits for a core, and takes more if this is a large part of the announced work and they are
   * free.
   */
  synchronized int acquire(int limit, double cost, int maxThreads) {
    await(cost, () -> used < limit);
    int share = (int) Math.round(limit * cost / Math.max(cost, announced));
    int threads = Math.max(1, Math.min(Math.min(share, maxThreads), limit - used));
    used += threads;
    announced -= cost;
    return threads;
  }

  /** Runs a tool that schedules its own jobs, such as Ninja, with the whole budget. */
  <T> T withAll(int limit, Supplier<T> work) {
    synchronized (this) {
      await(Double.MAX_VALUE, () -> used == 0);
      used += limit;
    }
    try {
      return work.get();
    } finally {
      release(limit);
    }
  }

  synchronized void release(int threads) {
    used -= threads;
    notifyAll();
  }

  private synchronized void await(double cost, BooleanSupplier free) {
    waiting.add(cost);
    try {
      while (!free.getAsBoolean() || waiting.element() > cost) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } finally {
      waiting.remove(cost);
      notifyAll();
    }
  }
}
