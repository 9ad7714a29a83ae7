package io.github.cudamaven.core.base;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * What the file system says about a file. On Unix it has the change time, which no tool can set
 * back.
 */
public record Stamp(String text, long changedMillis, boolean trusted) {
  public static final Stamp ABSENT = new Stamp("absent", 0, false);

  // A file can change twice within one tick of the file system's clock, so young stamps prove
  // nothing.
  private static final long COARSE_TICK_MILLIS = 2000;
  private static final long FINE_TICK_MILLIS = 20;
  private static final Map<Object, Boolean> FAT_BY_DEVICE = new ConcurrentHashMap<>();

  public static Stamp of(Path file) {
    Stamp stamp = read(file);
    Observations.note(Observations.Question.STAMP, file, stamp.evidence());
    return stamp;
  }

  /** When a link, and not what it points at, was last changed. */
  public static long changedMillisOfEntry(Path entry) {
    return read(entry, LinkOption.NOFOLLOW_LINKS).changedMillis;
  }

  static Stamp read(Path file, LinkOption... options) {
    boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
    try {
      Map<String, Object> attributes =
          Files.readAttributes(
              file,
              unix
                  ? "unix:size,lastModifiedTime,ctime,ino,dev"
                  : "size,lastModifiedTime,creationTime",
              options);
      FileTime modified = (FileTime) requireNonNull(attributes.get("lastModifiedTime"));
      FileTime changed = (FileTime) attributes.getOrDefault("ctime", modified);
      String text =
          attributes.get("size")
              + " "
              + modified.to(TimeUnit.NANOSECONDS)
              + " "
              + changed.to(TimeUnit.NANOSECONDS)
              + " "
              + attributes.get(unix ? "ino" : "creationTime");
      // FAT has no change time, and Linux gives its coarse time stamp for one.
      boolean coarse =
          changed.equals(modified) && changed.to(TimeUnit.NANOSECONDS) % 10_000_000 == 0;
      return new Stamp(
          text,
          changed.toMillis(),
          unix && !(coarse && isOnFat(file, requireNonNull(attributes.get("dev")))));
    } catch (IOException e) {
      return ABSENT;
    }
  }

  /** Whether the file system counts parts of a second. */
  public boolean isFine() {
    return trusted && changedMillis % 1000 != 0;
  }

  /** Whether any later change must give the file another stamp. */
  public boolean isSettled() {
    long tick = isFine() ? FINE_TICK_MILLIS : COARSE_TICK_MILLIS;
    return trusted && System.currentTimeMillis() - changedMillis > tick;
  }

  /** Waits until the stamp is settled, if the file system's clock is a fine one. */
  public void awaitTick() {
    long age = System.currentTimeMillis() - changedMillis;
    if (trusted && age >= 0 && age <= FINE_TICK_MILLIS) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(FINE_TICK_MILLIS + 2 - age));
    }
  }

  String evidence() {
    return isSettled() || text.equals(ABSENT.text) ? text : text + Observations.UNSETTLED;
  }

  private static boolean isOnFat(Path file, Object device) {
    return FAT_BY_DEVICE.computeIfAbsent(
        device,
        key -> {
          try {
            return Files.getFileStore(file).type().matches("v?fat|exfat|msdos|fuseblk");
          } catch (IOException noMountTable) {
            return false;
          }
        });
  }

  /**
   * Changes with every build of the plugin, which may have other rules even under the same snapshot
   * version.
   */
  public static String ofPlugin() {
    Path location = location(Stamp.class);
    return location + read(location).text();
  }

  /** The jar or folder that a class was loaded from. */
  public static Path location(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
