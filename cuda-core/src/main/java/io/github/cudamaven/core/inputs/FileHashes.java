package io.github.cudamaven.core.inputs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Stamp;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Content hashes of files, read once a build, and not at all while a file's change time stands. */
public final class FileHashes {
  public static final String ABSENT = "absent";

  private static final long YOUNG_MILLIS = 2000;
  private static final int CHUNK = 4 << 20;
  private static final int OVERLAP = 32;
  private static final Pattern COMPILED =
      Pattern.compile(
          ".*\\.(a|o|obj|lib|dll|dylib|gch|pch|jar|class|debug|fatbin|cubin|so(\\.\\d+)*)");

  /**
   * A hash, the stamp that the file had before it was read, its {@link HiddenLookups} and its
   * {@link Fragments}.
   */
  public record Known(
      String stamp, boolean settled, String hash, List<String> lookups, List<String> fragments) {
    public Known(String stamp, boolean settled, String hash, List<String> lookups) {
      this(stamp, settled, hash, lookups, List.of());
    }
  }

  /**
   * Text files under {@code generated} get the same hash wherever they say that the checkout is.
   */
  public record Relocation(Path generated, Path checkout) {}

  private final Path folder;
  private final Map<String, Known> earlier;
  private final Map<String, Known> latest;
  private final Map<String, Known> current = new ConcurrentHashMap<>();
  private final @Nullable Relocation relocation;
  private final @Nullable InstalledHashes installed;
  private final AtomicBoolean learned;

  public FileHashes(Path folder, Map<String, Known> earlier) {
    this(folder, earlier, null, null);
  }

  public FileHashes(
      Path folder,
      Map<String, Known> earlier,
      @Nullable Relocation relocation,
      @Nullable InstalledHashes installed) {
    this.folder = folder;
    this.earlier = earlier;
    this.relocation = relocation;
    this.installed = installed;
    latest = new ConcurrentHashMap<>(earlier);
    learned = new AtomicBoolean();
  }

  private FileHashes(FileHashes other) {
    folder = other.folder;
    earlier = other.earlier;
    relocation = other.relocation;
    installed = other.installed;
    latest = other.latest;
    learned = other.learned;
  }

  /** The hashes as they are from now on, after a program that may have written anywhere. */
  public FileHashes again() {
    return new FileHashes(this);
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
    Known known = latest.get(name);
    if (known != null && known.settled() && known.stamp().equals(stamp.text())) {
      return known;
    }
    if (stamp.equals(Stamp.ABSENT) || !Disk.isFile(file)) {
      latest.remove(name);
      return new Known(stamp.text(), false, ABSENT, List.of());
    }
    if (installed == null || !stamp.trusted() || file.startsWith(folder) || isRelocated(file)) {
      known = hash(name, file, stamp);
    } else {
      known = installed.find(name, stamp);
      if (known == null) {
        known = hash(name, file, stamp);
        installed.add(name, known);
      }
    }
    if (known.settled()) {
      learned.set(true);
    }
    latest.put(name, known);
    return known;
  }

  private boolean isRelocated(Path file) {
    return relocation != null && file.normalize().startsWith(relocation.generated());
  }

  /**
   * Without a change time, as on Windows, a stamp proves nothing, and each build reads the file.
   */
  private Known hash(String name, Path file, Stamp stamp) {
    // For a large file, waiting for the clock's next tick costs less than reading it next time.
    boolean worthKeeping =
        System.currentTimeMillis() - stamp.changedMillis() > YOUNG_MILLIS
            || Disk.forReading(file).length() >= CHUNK;
    if (worthKeeping) {
      stamp.awaitTick();
    }
    boolean settled = worthKeeping && stamp.isSettled();
    Set<String> lookups = new TreeSet<>();
    List<String> fragments = new ArrayList<>();
    String hash =
        COMPILED.matcher(name).matches()
            ? Hashes.of(file)
            : Disk.unchecked(() -> scan(file, lookups, fragments));
    return new Known(stamp.text(), settled, hash, List.copyOf(lookups), fragments);
  }

  /** Hashes a file of any size in bounded memory, and notes its lookups on the way. */
  private String scan(Path file, Set<String> lookups, List<String> fragments) throws IOException {
    MessageDigest digest = Hashes.digest();
    try (InputStream input = Disk.open(file)) {
      String text = "";
      boolean program = false;
      for (byte[] chunk = input.readNBytes(CHUNK);
          chunk.length > 0;
          chunk = input.readNBytes(CHUNK)) {
        program |=
            text.isEmpty()
                && new String(chunk, 0, Math.min(chunk.length, 16), ISO_8859_1).contains("\0");
        boolean whole = text.isEmpty() && chunk.length < CHUNK;
        text = text.substring(Math.max(0, text.length() - OVERLAP)) + new String(chunk, ISO_8859_1);
        if (whole && isRelocated(file)) {
          String place =
              new String(
                  Disk.portable(requireNonNull(relocation).checkout()).getBytes(UTF_8), ISO_8859_1);
          digest.update(text.replace(place, "\0checkout\0").getBytes(ISO_8859_1));
        } else {
          digest.update(chunk);
        }
        // An option may name a program, such as the host compiler, which is no source.
        if (!program) {
          String joined = text.replace("\\\n", "").replace("\\\r\n", "");
          lookups.addAll(HiddenLookups.in(joined, whole && text.indexOf(0) < 0 ? file : null));
          fragments.addAll(Fragments.in(joined));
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
    return learned.get();
  }

  public Map<String, Known> all() {
    return new TreeMap<>(latest);
  }
}
