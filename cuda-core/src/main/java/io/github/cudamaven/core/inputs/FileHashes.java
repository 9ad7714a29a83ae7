package io.github.cudamaven.core.inputs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Stamp;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Content hashes of files, read once a build, and not at all while a file's change time stands. */
public final class FileHashes {
  public static final String ABSENT = "absent";

  // A file can change twice within one tick of the file system's clock, so young stamps prove
  // nothing.
  private static final long SETTLE_MILLIS = 2000;
  private static final long FINE_TICK_MILLIS = 20;
  private static final int CHUNK = 4 << 20;
  private static final int OVERLAP = 32;
  private static final Pattern COMPILED =
      Pattern.compile(".*\\.(a|o|obj|lib|dll|gch|pch|so(\\.\\d+)*)");

  private static final Pattern OUTPUT =
      Pattern.compile(COMPILED.pattern() + "|.*\\.(fatbin|cubin|ptx|optixir)");

  /** A hash, the stamp that the file had before it was read, and its {@link HiddenLookups}. */
  public record Known(String stamp, boolean settled, String hash, List<String> lookups) {}

  private final Path folder;
  private final Map<String, Known> earlier;
  private final Map<String, Known> current = new ConcurrentHashMap<>();
  private final @Nullable Path relocated;
  private final @Nullable InstalledHashes installed;
  private volatile boolean learned;

  public FileHashes(Path folder, Map<String, Known> earlier) {
    this(folder, earlier, null, null);
  }

  /** Text files under {@code relocated} get the same hash wherever they say that the folder is. */
  public FileHashes(
      Path folder,
      Map<String, Known> earlier,
      @Nullable Path relocated,
      @Nullable InstalledHashes installed) {
    this.installed = installed;
    this.relocated = relocated;
    this.folder = folder;
    this.earlier = earlier;
  }

  public String of(String file) {
    return known(file).hash();
  }

  Known known(String file) {
    Known known = current.get(file);
    return known != null ? known : current.computeIfAbsent(file, this::read);
  }

  private Known read(String name) {
    Path file = folder.resolve(name);
    Stamp stamp = Stamp.of(file);
    Known known = earlier.get(name);
    if (known != null && known.settled() && known.stamp().equals(stamp.text())) {
      return known;
    }
    if (!Files.isRegularFile(file)) {
      return new Known(stamp.text(), false, ABSENT, List.of());
    }
    if (installed == null || !stamp.trusted() || file.startsWith(folder) || isRelocated(file)) {
      return hash(name, file, stamp);
    }
    known = installed.find(name, stamp);
    if (known == null) {
      known = hash(name, file, stamp);
      installed.add(name, known);
    } else {
      learned = true;
    }
    return known;
  }

  private boolean isRelocated(Path file) {
    return relocated != null && file.startsWith(relocated);
  }

  private Known hash(String name, Path file, Stamp stamp) {
    // Windows has no change time, and a time stamp can be set back. So the project's own sources
    // are read in every build there, while outputs and the thousands of installed headers are not.
    boolean trusted =
        stamp.trusted() || new File(name).isAbsolute() || OUTPUT.matcher(name).matches();
    boolean settled = trusted && settles(file, stamp);
    if (settled) {
      learned = true;
    }
    Set<String> lookups = new TreeSet<>();
    String hash =
        COMPILED.matcher(name).matches()
            ? Hashes.of(file)
            : Disk.unchecked(() -> scan(file, lookups));
    return new Known(stamp.text(), settled, hash, List.copyOf(lookups));
  }

  /**
   * Whether any later change must give the file another stamp. For a large file on a file system
   * with a fine clock, waiting for the next tick costs less than reading it in the next build.
   */
  private static boolean settles(Path file, Stamp stamp) {
    long age = System.currentTimeMillis() - stamp.changedMillis();
    if (age > SETTLE_MILLIS) {
      return true;
    }
    if (age < 0 || stamp.changedMillis() % 1000 == 0 || file.toFile().length() < CHUNK) {
      return false;
    }
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2 * FINE_TICK_MILLIS - age));
    return System.currentTimeMillis() - stamp.changedMillis() > FINE_TICK_MILLIS;
  }

  /** Hashes a file of any size in bounded memory, and notes its lookups on the way. */
  private String scan(Path file, Set<String> lookups) throws IOException {
    MessageDigest digest = Hashes.digest();
    try (InputStream input = new FileInputStream(file.toFile())) {
      String text = "";
      for (byte[] chunk = input.readNBytes(CHUNK);
          chunk.length > 0;
          chunk = input.readNBytes(CHUNK)) {
        boolean whole = text.isEmpty() && chunk.length < CHUNK;
        text = text.substring(Math.max(0, text.length() - OVERLAP)) + new String(chunk, ISO_8859_1);
        if (whole && isRelocated(file)) {
          String place = new String(Disk.portable(folder).getBytes(UTF_8), ISO_8859_1);
          digest.update(text.replace(place, "\0checkout\0").getBytes(ISO_8859_1));
        } else {
          digest.update(chunk);
        }
        if (HiddenLookups.mayAsk(text)) {
          lookups.addAll(whole ? HiddenLookups.askedBy(file) : Set.of(HiddenLookups.ANY_FILE));
        }
        if (HiddenLookups.embeds(text)) {
          lookups.add(HiddenLookups.EMBEDS);
        }
      }
    }
    return Hashes.hex(digest);
  }

  /** For a file that a step has just written. */
  public void forget(String file) {
    current.remove(file);
  }

  public boolean changed(String file) {
    Known known = earlier.get(file);
    return known != null && !known.hash().equals(of(file));
  }

  /** Whether saving {@link #all} would spare the next build a read. */
  public boolean learned() {
    return learned;
  }

  public Map<String, Known> all() {
    return new TreeMap<>(current);
  }
}
