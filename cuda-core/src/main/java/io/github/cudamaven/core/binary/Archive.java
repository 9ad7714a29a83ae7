package io.github.cudamaven.core.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.loader.library.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A jar from anywhere, read within limits. Its entry names never become paths on disk. */
public final class Archive implements AutoCloseable {
  static final int MAX_ENTRIES = 200_000;

  private static final long MAX_ENTRY_SIZE = 4L << 30;
  private static final long MAX_TOTAL_SIZE = 16L << 30;
  private static final int MAX_TEXT_SIZE = 16 << 20;
  private static final Pattern NATIVE_NAME =
      Pattern.compile(".*\\.(dll|dylib|jnilib|fatbin|cubin|ptx|optixir|so(\\.\\d+)*)");
  private static final Pattern ESCAPING_NAME =
      Pattern.compile("(?s)([/\\\\]|[A-Za-z]:).*|(.*[/\\\\])?\\.\\.([/\\\\].*)?");

  /** A binary in a jar, with the hash of its bytes. */
  public record Member(Binary binary, String sha256) {}

  private final Path path;
  private final ZipFile zip;

  private Archive(Path path, ZipFile zip) {
    this.path = path;
    this.zip = zip;
  }

  public static boolean isArchive(Path file) {
    try (InputStream input = Disk.open(file)) {
      return new String(input.readNBytes(2), ISO_8859_1).equals("PK");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Archive open(Path path) {
    Archive archive;
    try {
      archive = new Archive(path, new ZipFile(Disk.forReading(path)));
    } catch (IOException e) {
      throw unreadable(path, e);
    }
    try {
      archive.checkLimits();
    } catch (CudaException e) {
      archive.close();
      throw e;
    }
    return archive;
  }

  private void checkLimits() {
    if (zip.size() > MAX_ENTRIES) {
      throw refusal("it has " + zip.size() + " entries, and the limit is " + MAX_ENTRIES);
    }
    long total = 0;
    Set<String> seen = new HashSet<>();
    for (ZipEntry entry : Collections.list(zip.entries())) {
      total += entry.getSize();
      if (entry.getSize() > MAX_ENTRY_SIZE || total > MAX_TOTAL_SIZE) {
        throw refusal(
            String.format(
                "with %s it unpacks to %s, and the limits are 4 GiB for an entry and 16 GiB in all",
                entry.getName(), Text.size(total)));
      }
      if (ESCAPING_NAME.matcher(entry.getName()).matches()) {
        throw refusal("the entry " + entry.getName() + " points outside the jar");
      }
      if (!seen.add(entry.getName()) && NATIVE_NAME.matcher(entry.getName()).matches()) {
        throw refusal("it has two entries named " + entry.getName());
      }
    }
  }

  public List<String> names() {
    return zip.stream()
        .filter(entry -> !entry.isDirectory())
        .map(ZipEntry::getName)
        .sorted()
        .toList();
  }

  /** Reads a small entry. */
  public byte[] bytes(String name) {
    ZipEntry entry = zip.getEntry(name);
    if (entry.getSize() > MAX_TEXT_SIZE) {
      throw refusal(name + " is larger than the limit of 16 MiB");
    }
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    copy(entry, output);
    return output.toByteArray();
  }

  /**
   * Every wanted entry that is a binary by its name or its first bytes. Those that are named as
   * data, and libraries of a kind that cannot be read, are only hashed.
   */
  public List<Member> members(Predicate<String> wanted, Set<String> data) {
    List<Member> members = new ArrayList<>();
    long kept = 0;
    for (String name : names().stream().filter(wanted).toList()) {
      boolean binary =
          !name.contains(".dSYM/")
              && (NATIVE_NAME.matcher(name).matches() || BinaryReader.isNative(start(name)));
      if (data.contains(name) || (binary && BinaryReader.isForeign(start(name)))) {
        MessageDigest digest = Hashes.digest();
        copy(zip.getEntry(name), new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        members.add(
            new Member(Binary.data(name, zip.getEntry(name).getSize()), Hashes.hex(digest)));
      } else if (binary) {
        Member member = member(name);
        members.add(member);
        kept += member.binary().tables().weight();
        if (kept > Bytes.MAX_KEPT_BYTES) {
          throw refusal("the symbol names of its libraries take more than the limit of 32 MiB");
        }
      }
    }
    return members;
  }

  private byte[] start(String name) {
    try (InputStream input = zip.getInputStream(zip.getEntry(name))) {
      return input.readNBytes(64);
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  private Member member(String name) {
    if (!name.matches(".*\\.(ptx|optixir)") && !BinaryReader.isNative(start(name))) {
      throw refusal(name + " is not an ELF, PE or 64-bit Mach-O library, a fatbin or a cubin");
    }
    return unpacked(name, file -> new Member(BinaryReader.read(file, name), Hashes.of(file)));
  }

  /** Reads an entry as a temporary file. */
  public <T> T unpacked(String name, Function<Path, T> reader) {
    Path unpacked = Disk.unchecked(() -> Files.createTempFile("cuda-maven", ".bin"));
    try {
      try (OutputStream output = Files.newOutputStream(unpacked)) {
        copy(zip.getEntry(name), output);
      }
      return reader.apply(unpacked);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (CudaException e) {
      throw e.getMessage().contains(path.toString())
          ? e
          : new CudaException("In " + path + ": " + e.getMessage(), e);
    } finally {
      Disk.delete(unpacked);
    }
  }

  private void copy(ZipEntry entry, OutputStream output) {
    byte[] buffer = new byte[1 << 16];
    long left = entry.getSize();
    try (CheckedInputStream input =
        new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
      for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
        left -= count;
        if (left < 0) {
          throw refusal(entry.getName() + " unpacks to more than it declares");
        }
        output.write(buffer, 0, count);
      }
      if (input.getChecksum().getValue() != entry.getCrc()) {
        throw refusal(entry.getName() + " fails its checksum");
      }
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  public CudaException refusal(String cause) {
    return new CudaException(
        "Cannot read " + path + ": " + cause + ". Download or build it again.");
  }

  private static CudaException unreadable(Path path, IOException e) {
    return new CudaException(
        "Cannot read " + path + " as a jar: " + e.getMessage() + ". Download or build it again.",
        e);
  }

  @Override
  public void close() {
    try {
      zip.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
