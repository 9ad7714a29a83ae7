package io.github.cudamaven.core.inputs;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Stamp;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files of some folders as they were before a tool started. It stands in for the change time,
 * which Windows and FAT lack: there, a header can be replaced without looking new.
 */
public final class FilesBefore {
  public static final FilesBefore NOT_NEEDED = new FilesBefore(Path.of(""), Map.of());

  private static final Pattern SOURCE = Pattern.compile("(?i).*\\.([ch](|c|h|pp|xx|uh?)|in[cl])");

  private final Path checkout;
  private final Map<Path, String> files;

  private FilesBefore(Path checkout, Map<Path, String> files) {
    this.checkout = checkout;
    this.files = files;
  }

  public static FilesBefore of(Path checkout, List<Path> toolkit, Predicate<Path> skipped) {
    FilesBefore snapshot = new FilesBefore(checkout, new HashMap<>());
    Stream.concat(Stream.of(checkout), toolkit.stream())
        .flatMap(folder -> Checkout.files(folder, skipped).stream())
        .forEach(file -> snapshot.files.put(file.normalize(), snapshot.state(file)));
    return snapshot;
  }

  /** The checkout's sources are read, as an unpacked copy may have the same size and time. */
  private String state(Path file) {
    boolean source = file.startsWith(checkout) && SOURCE.matcher(Disk.name(file)).matches();
    try {
      return source ? Hashes.of(file) : Stamp.of(file).text();
    } catch (UncheckedIOException lockedOrGone) {
      return Stamp.of(file).text();
    }
  }

  boolean hasChanged(Path file) {
    String before = files.get(file.normalize());
    return before != null && !before.equals(state(file));
  }
}
