package io.github.cudamaven.core.binary;

import io.github.cudamaven.loader.library.Bytes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Reads the linking tables of a 64-bit Mach-O library. */
final class MachOReader {
  static final long MAGIC = 0xfeedfacfL;
  static final long UNIVERSAL = 0xbebafecaL;

  private static final Map<Long, String> PLATFORMS =
      Map.of(0x01000007L, "apple-x86_64", 0x0100000cL, "apple-aarch64");
  private static final int EXTERNAL_DEFINED = 0x0f;

  private MachOReader() {}

  static DynamicTables read(Bytes bytes, Predicate<String> wantedExports) {
    String soname = null;
    List<String> needs = new ArrayList<>();
    List<String> searchPaths = new ArrayList<>();
    long at = 32;
    long symbols = 0;
    for (int i = Bytes.count(bytes.u32(16), "load commands"); i > 0; i--) {
      switch ((int) bytes.u32(at)) {
        case 0x2 -> symbols = at;
        case 0xc, 0x80000018 -> needs.add(nameIn(bytes, at));
        case 0xd -> soname = nameIn(bytes, at).replaceFirst(".*/", "");
        case 0x19 -> bytes.require(bytes.u64(at + 40), bytes.u64(at + 48), "a segment");
        case 0x8000001c -> searchPaths.add(nameIn(bytes, at));
        default -> {}
      }
      at += bytes.u32(at + 4);
    }
    Set<String> exports = new HashSet<>();
    for (int i = symbols == 0 ? 0 : Bytes.count(bytes.u32(symbols + 12), "symbols"); i > 0; i--) {
      long symbol = bytes.u32(symbols + 8) + 16L * (i - 1);
      // C names have a leading underscore.
      if (bytes.u8(symbol + 4) == EXTERNAL_DEFINED) {
        String name = bytes.name(bytes.u32(symbols + 16) + bytes.u32(symbol) + 1);
        if (wantedExports.test(name)) {
          exports.add(bytes.keep(name));
        }
      }
    }
    return new DynamicTables(
        DynamicTables.Format.MACH_O,
        PLATFORMS.get(bytes.u32(4)),
        soname,
        needs,
        searchPaths,
        exports,
        Set.of(),
        Set.of(),
        false);
  }

  private static String nameIn(Bytes bytes, long command) {
    return bytes.keep(bytes.name(command + bytes.u32(command + 8)));
  }
}
