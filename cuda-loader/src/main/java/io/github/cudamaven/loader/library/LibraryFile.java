package io.github.cudamaven.loader.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.internal.Nullable;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The sections and linking tables of an ELF or PE file. Symbols are read on request, so damage may
 * show only then, as an {@link UncheckedIOException}.
 */
public abstract class LibraryFile implements Closeable {
  /** A section. Only ELF has the last three numbers. */
  public static final class Section {
    public String name = "";
    public long address;
    public long offset;
    public long size;
    public long type;
    public long link;
    public long info;
  }

  public final Bytes bytes;
  public final List<Section> sections = new ArrayList<>();
  final List<String> needs = new ArrayList<>();

  // Every library name and search path that is stored in it, by its offset.
  private final Map<Long, String> names = new LinkedHashMap<>();

  LibraryFile(Bytes bytes) {
    this.bytes = bytes;
  }

  /** Whether {@link #open} takes this platform's libraries. */
  public static boolean reads(@Nullable Platform platform) {
    return platform != null && !platform.isMac() && platform.arch().contains("64");
  }

  /** Opens a 64-bit shared library, and refuses anything else. */
  public static LibraryFile open(File path) throws IOException {
    return open(path, "r");
  }

  public static LibraryFile openForWriting(File path) throws IOException {
    return open(path, "rw");
  }

  private static LibraryFile open(File path, String mode) throws IOException {
    Bytes bytes = new Bytes(new RandomAccessFile(path, mode));
    try {
      LibraryFile file = parse(bytes);
      if (file == null || !file.is64BitLibrary()) {
        throw new IOException("it is no 64-bit ELF library or DLL");
      }
      return file;
    } catch (IOException | UncheckedIOException e) {
      bytes.close();
      throw new IOException(path + " is damaged, or is no 64-bit library", e);
    }
  }

  /** Any ELF or PE file; null if it starts as neither does. */
  public static @Nullable LibraryFile parse(Bytes bytes) {
    if (bytes.u32(0) == ElfFile.MAGIC) {
      return ElfFile.of(bytes);
    }
    return bytes.u16(0) == PeFile.MAGIC ? PeFile.of(bytes) : null;
  }

  /** Reads a library name or a search path, and notes its place for {@link #rename}. */
  final String storedName(long offset) {
    String name = bytes.keep(bytes.name(offset));
    names.put(offset, name);
    return name;
  }

  abstract boolean is64BitLibrary();

  /** The machine type, as {@link Platform#arch} names it; null if it has no name here. */
  public abstract @Nullable String machine();

  /** Linux or Windows, by the format. Null for a machine type that CUDA does not run on. */
  public final @Nullable Platform platform() {
    Platform platform = Platform.find((this instanceof PeFile ? "windows-" : "linux-") + machine());
    return platform != null && platform.hasCuda() ? platform : null;
  }

  /** The name under which other libraries bind to it; null if they go by the file's name. */
  public abstract @Nullable String soname();

  public final List<String> needs() {
    return new ArrayList<>(needs);
  }

  /** The start of a section, as Latin-1 text; empty if there is no such section. */
  public final String section(String name) {
    for (Section section : sections) {
      if (section.name.equals(name)) {
        return bytes.text(section.offset, (int) Math.min(section.size, 1 << 16));
      }
    }
    return "";
  }

  abstract int symbolCount();

  /** Null if the symbol of this index is no export. */
  abstract @Nullable String export(int index);

  public final Set<String> exports() {
    return exports(null);
  }

  /** Only the wanted ones, within the limit on memory: a large library has some 100,000. */
  public final Set<String> exports(@Nullable Predicate<String> wanted) {
    Set<String> exports = new HashSet<>();
    for (int i = 0, count = symbolCount(); i < count; i++) {
      String name = export(i);
      if (name != null && (wanted == null || wanted.test(name))) {
        exports.add(wanted == null ? name : bytes.keep(name));
      }
    }
    return exports;
  }

  /** The symbols that it takes from other libraries and cannot do without. */
  public abstract Set<String> imports();

  /**
   * Replaces a library's name, as its own name and among its needs, with one of the same length.
   * Returns false if the linker stored it as the end of another name, or another as its end.
   */
  public final boolean rename(String from, String to) throws IOException {
    for (Map.Entry<Long, String> name : names.entrySet()) {
      long start = name.getKey();
      if (name.getValue().equalsIgnoreCase(from)) {
        for (Map.Entry<Long, String> other : names.entrySet()) {
          if (other.getKey() != start
              && other.getKey() + other.getValue().length() == start + from.length()) {
            return false;
          }
        }
        bytes.write(start, to.getBytes(ISO_8859_1));
      }
    }
    return true;
  }

  @Override
  public final void close() throws IOException {
    bytes.close();
  }
}
