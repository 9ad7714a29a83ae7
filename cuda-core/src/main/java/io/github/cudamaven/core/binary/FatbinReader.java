package io.github.cudamaven.core.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import io.github.cudamaven.loader.format.Architecture;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads fatbin containers. NVIDIA does not document them, so the tests compare with cuobjdump. */
final class FatbinReader {
  /** The magic number, version 1, and a header of 16 bytes. */
  static final long START = 0x0010_0001_ba55_ed50L;

  private static final int PTX = 1;
  private static final int CUBIN = 2;
  private static final int SMALLEST_HEADER = 48;
  private static final long LZ4 = 0x2000;
  private static final long ZSTD = 0x8000;
  private static final long ARCH_SPECIFIC = 0x100000;
  private static final long FAMILY_SPECIFIC = 0x200000;
  private static final int MAX_UNPACKED = 8 << 20;

  private final Bytes bytes;
  private final DeviceCode code;
  private long unpackBudget = 128L << 20;
  private long entries;

  FatbinReader(Bytes bytes, DeviceCode code) {
    this.bytes = bytes;
    this.code = code;
  }

  /**
   * Whether the entries tile the container exactly, which bytes that merely match the magic number
   * do not.
   */
  boolean isWhole(long start) {
    if (!bytes.has(start, 16) || !bytes.has(start + 16, bytes.u64(start + 8))) {
      return false;
    }
    long end = start + 16 + bytes.u64(start + 8);
    long at = start + 16;
    while (end - at >= SMALLEST_HEADER
        && bytes.u32(at + 4) >= SMALLEST_HEADER
        && bytes.has(at, bytes.u64(at + 8))) {
      Bytes.count(++entries, "fatbin entries");
      at += bytes.u32(at + 4) + bytes.u64(at + 8);
    }
    return at == end;
  }

  /**
   * Reads a container that {@link #isWhole}. The cubins of a relocatable one cannot run, but its
   * PTX can.
   */
  void read(long start, boolean relocatable) {
    long end = start + 16 + bytes.u64(start + 8);
    boolean sampled = false;
    for (long at = start + 16; at < end; at += bytes.u32(at + 4) + bytes.u64(at + 8)) {
      long flags = bytes.u64(at + 40);
      String suffix = (flags & FAMILY_SPECIFIC) != 0 ? "f" : "";
      if ((flags & ARCH_SPECIFIC) != 0) {
        suffix = "a";
      }
      int number = bytes.u16(at + 28);
      if (bytes.u16(at) == PTX) {
        code.add(new Architecture(true, number, suffix));
        code.addPtxVersion(bytes.u16(at + 26), bytes.u16(at + 24));
      } else if (bytes.u16(at) == CUBIN) {
        if (!relocatable) {
          code.add(new Architecture(false, number, suffix));
        }
        // One nvcc call made the whole container, so one cubin speaks for it.
        sampled = sampled || sampleCubin(at, flags);
      }
    }
  }

  private boolean sampleCubin(long entry, long flags) {
    long payload = entry + bytes.u32(entry + 4);
    if ((flags & (LZ4 | ZSTD)) == 0) {
      if (bytes.u32(payload) == ElfReader.MAGIC) {
        code.addCubinVersion(bytes.u32(payload + 20));
      }
      return true;
    }
    long packed = bytes.u32(entry + 16);
    long size = bytes.u64(entry + 56);
    if (size < 24
        || size > Math.min(MAX_UNPACKED, unpackBudget)
        || packed > Math.min(MAX_UNPACKED, bytes.u64(entry + 8))) {
      return false;
    }
    unpackBudget -= Math.max(Math.max(size, packed), 1 << 14);
    byte[] cubin = new byte[(int) size];
    Decompressor decompressor = (flags & LZ4) != 0 ? new Lz4Decompressor() : new ZstdDecompressor();
    try {
      decompressor.decompress(
          bytes.read(payload, (int) packed), 0, (int) packed, cubin, 0, cubin.length);
    } catch (RuntimeException unreadable) {
      // The entry's header still gave the target; only this piece of evidence is lost.
      return false;
    }
    code.addCubinVersion(ByteBuffer.wrap(cubin).order(ByteOrder.LITTLE_ENDIAN).getInt(20));
    code.addCompilerStrings(new String(cubin, ISO_8859_1));
    return true;
  }
}
