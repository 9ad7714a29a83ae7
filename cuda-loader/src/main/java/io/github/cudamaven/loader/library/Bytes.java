package io.github.cudamaven.loader.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.github.cudamaven.loader.internal.Nullable;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.util.Arrays;

/**
 * Little-endian random access to a file through a few cached pages. Every read is checked against
 * its end, and what a file can make its reader do or keep is limited.
 */
public final class Bytes implements Closeable {
  public static final long MAX_KEPT_BYTES = 32L << 20;

  // Far more symbols, sections or entries than any real library has.
  private static final int MAX_COUNT = 2_000_000;
  private static final int PAGE = 1 << 14;
  private static final int SLOTS = 256;
  private static final int MAX_NAME = 1 << 16;
  private static final long MAX_NAME_BYTES = 1L << 29;

  private @Nullable RandomAccessFile file;
  private @Nullable byte[] content;
  private final long size;
  private final byte[][] pages = new byte[SLOTS][];
  private final long[] pageNumbers = new long[SLOTS];
  private long nameBytes;
  private long keptBytes;

  public Bytes(RandomAccessFile file) throws IOException {
    this.file = file;
    this.size = file.length();
  }

  public Bytes(byte[] content) {
    this.content = content;
    this.size = content.length;
  }

  public long size() {
    return size;
  }

  public boolean has(long offset, long length) {
    return offset >= 0 && length >= 0 && offset <= size && length <= size - offset;
  }

  public void require(long offset, long length, String what) {
    if (!has(offset, length)) {
      throw new MalformedException(what + " lies past the end of the file");
    }
  }

  public static int count(long count, String what) {
    if (count < 0 || count > MAX_COUNT) {
      throw new MalformedException(
          String.format(
              "it claims %s %s, and the limit is %s",
              Long.toUnsignedString(count), what, MAX_COUNT));
    }
    return (int) count;
  }

  /** Counts a name that stays in memory against the limit, and returns it. */
  public String keep(String name) {
    keptBytes += weight(name);
    if (keptBytes > MAX_KEPT_BYTES) {
      throw new MalformedException("its symbol names take more than the limit of 32 MiB");
    }
    return name;
  }

  /** About how much memory a name takes in a collection. */
  public static long weight(String name) {
    return name.length() + 80L;
  }

  private byte[] pageAt(long offset) {
    require(offset, 1, "a field");
    long page = offset / PAGE;
    int slot = (int) (page % SLOTS);
    if (pages[slot] == null || pageNumbers[slot] != page) {
      pages[slot] = read(page * PAGE, (int) Math.min(PAGE, size - page * PAGE));
      pageNumbers[slot] = page;
    }
    return pages[slot];
  }

  public int u8(long offset) {
    return pageAt(offset)[(int) (offset % PAGE)] & 0xff;
  }

  public int u16(long offset) {
    return u8(offset) | (u8(offset + 1) << 8);
  }

  public long u32(long offset) {
    return u16(offset) | ((long) u16(offset + 2) << 16);
  }

  public long u64(long offset) {
    return u32(offset) | (u32(offset + 4) << 32);
  }

  /** Text that ends in a zero byte. */
  public String name(long offset) {
    String name = "";
    for (boolean ended = false; !ended && name.length() < MAX_NAME; ) {
      byte[] page = pageAt(offset + name.length());
      int start = (int) ((offset + name.length()) % PAGE);
      int end = start;
      while (end < page.length && page[end] != 0) {
        end++;
      }
      name = name.concat(new String(page, start, end - start, ISO_8859_1));
      ended = end < page.length;
    }
    nameBytes += name.length();
    if (nameBytes > MAX_NAME_BYTES) {
      throw new MalformedException("its names overlap or do not end");
    }
    return name.substring(0, Math.min(name.length(), MAX_NAME));
  }

  /** Up to this many bytes as Latin-1 text. */
  public String text(long offset, int length) {
    StringBuilder text = new StringBuilder();
    for (long at = offset; at < Math.min(size, offset + length); at++) {
      text.append((char) u8(at));
    }
    return text.toString();
  }

  public byte[] read(long offset, int length) {
    require(offset, length, "a block");
    if (file == null) {
      return Arrays.copyOfRange(requireNonNull(content), (int) offset, (int) offset + length);
    }
    byte[] block = new byte[length];
    try {
      file.seek(offset);
      file.readFully(block);
    } catch (EOFException e) {
      throw new MalformedException("it shrank while it was read");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return block;
  }

  void write(long offset, byte[] block) throws IOException {
    requireNonNull(file).seek(offset);
    file.write(block);
    Arrays.fill(pages, null);
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
