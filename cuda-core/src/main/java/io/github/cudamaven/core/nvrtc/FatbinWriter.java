package io.github.cudamaven.core.nvrtc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.cudamaven.loader.library.Bytes;
import io.github.cudamaven.loader.library.ElfFile;
import io.github.cudamaven.loader.library.LibraryFile;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Joins cubins and PTX as nvcc does without compression. NVIDIA's own library for this is not in
 * every toolkit, and not beside NVRTC on Maven Central.
 */
final class FatbinWriter {
  private static final int MAGIC = 0xBA55ED50;
  private static final int HEADER = 16;
  private static final int ENTRY = 0x40;
  // 64 bits, and made on Linux, which the driver ignores; so both systems write the same flags.
  private static final long COMMON_FLAGS = 0x11;
  private static final long ONE_GPU = 0x100000;
  private static final long ONE_FAMILY = 0x200000;
  private static final long HAS_COMPATIBILITY = 0x1000000;
  private static final int FIRST_WITH_COMPATIBILITY = 100;

  private final ByteArrayOutputStream entries = new ByteArrayOutputStream();

  /** {@code target} is such as 90a. */
  void addCubin(String target, byte[] cubin) {
    byte[] note = number(target) >= FIRST_WITH_COMPATIBILITY ? section(cubin, ".nv.compat") : null;
    int abi = cubin[8];
    add(2, target, 1, Math.max(7, abi), cubin, note);
  }

  void addPtx(String target, byte[] ptx) {
    String text = new String(ptx, ISO_8859_1);
    int start = text.indexOf("\n.version ") + "\n.version ".length();
    String[] version = text.substring(start, text.indexOf('\n', start)).strip().split("\\.");
    add(1, target, Integer.parseInt(version[0]), Integer.parseInt(version[1]), ptx, new byte[0]);
  }

  private void add(
      int kind, String target, int major, int minor, byte[] image, byte @Nullable [] note) {
    int header = ENTRY + (note == null ? 0 : 8 + padded(note.length + 1));
    long flags =
        COMMON_FLAGS
            | (target.endsWith("a") ? ONE_GPU : 0)
            | (target.endsWith("f") ? ONE_FAMILY : 0)
            | (note != null && note.length > 0 ? HAS_COMPATIBILITY : 0);
    byte[] bytes = new byte[header + padded(image.length)];
    ByteBuffer entry = buffer(bytes);
    entry.putShort((short) kind).putShort((short) 0x0101).putInt(header);
    entry.putLong(padded(image.length)).putInt(0).putInt(note == null ? 0 : ENTRY);
    entry.putShort((short) minor).putShort((short) major);
    entry.putInt(number(target)).putLong(0).putLong(flags);
    if (note != null) {
      entry.position(ENTRY).putInt(ENTRY + 8).putInt(note.length).put(note);
    }
    entry.put(header, image);
    entries.writeBytes(bytes);
  }

  byte[] bytes() {
    byte[] bytes = new byte[HEADER + entries.size()];
    buffer(bytes)
        .putInt(MAGIC)
        .putShort((short) 1)
        .putShort((short) HEADER)
        .putLong(entries.size())
        .put(entries.toByteArray());
    return bytes;
  }

  /** Null if the cubin has no such section. */
  private static byte @Nullable [] section(byte[] cubin, String name) {
    ElfFile elf = new ElfFile(new Bytes(cubin));
    for (LibraryFile.Section section : elf.sections) {
      if (section.name.equals(name)) {
        return elf.bytes.read(section.offset, (int) section.size);
      }
    }
    return null;
  }

  private static int number(String target) {
    boolean suffix = Character.isLetter(target.charAt(target.length() - 1));
    return Integer.parseInt(target, 0, target.length() - (suffix ? 1 : 0), 10);
  }

  private static int padded(int size) {
    return (size + 7) & ~7;
  }

  private static ByteBuffer buffer(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
