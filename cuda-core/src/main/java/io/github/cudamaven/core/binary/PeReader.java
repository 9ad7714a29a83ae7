package io.github.cudamaven.core.binary;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads the import and export tables of a Windows DLL. */
final class PeReader {
  static final int MAGIC = 0x5a4d;

  private static final Map<Integer, String> PLATFORMS =
      Map.of(0x8664, "windows-x86_64", 0xaa64, "windows-aarch64", 0x14c, "windows-x86");
  private static final int MAX_SECTIONS = 96;

  private record Section(String name, long address, long size, long offset) {}

  private final Bytes bytes;
  private final long header;
  private final List<Section> sections = new ArrayList<>();

  PeReader(Bytes bytes) {
    this.bytes = bytes;
    header = bytes.u32(0x3c);
    if (bytes.u32(header) != 0x4550 || bytes.u16(header + 6) > MAX_SECTIONS) {
      throw new MalformedException("it has no valid PE header");
    }
    for (int i = 0; i < bytes.u16(header + 6); i++) {
      long at = header + 24 + bytes.u16(header + 20) + 40L * i;
      Section section =
          new Section(
              bytes.text(at, 8), bytes.u32(at + 12), bytes.u32(at + 16), bytes.u32(at + 20));
      bytes.require(section.offset(), section.size(), "a section");
      sections.add(section);
    }
  }

  List<DeviceSection> deviceSections() {
    return sections.stream()
        .filter(section -> section.name().matches("\\.nv_fatb|__nv_rel"))
        .map(
            section ->
                new DeviceSection(section.offset(), section.size(), section.name().contains("rel")))
        .toList();
  }

  DynamicTables read(NameCollector names) {
    long directories = header + 24 + (bytes.u16(header + 24) == 0x20b ? 112 : 96);
    if (bytes.u32(directories) != 0) {
      long exports = offset(bytes.u32(directories));
      names.soname = bytes.name(offset(bytes.u32(exports + 12)));
      int count = Bytes.count(bytes.u32(exports + 24), "exports");
      for (int i = 0; i < count; i++) {
        names.export(bytes.name(offset(bytes.u32(offset(bytes.u32(exports + 32)) + 4L * i))));
      }
    }
    if (bytes.u32(directories + 8) != 0) {
      for (long at = offset(bytes.u32(directories + 8)); bytes.u32(at + 12) != 0; at += 20) {
        names.add(names.needs, bytes.name(offset(bytes.u32(at + 12))));
      }
    }
    return names.tables(DynamicTables.Format.PE, PLATFORMS.get(bytes.u16(header + 4)));
  }

  private long offset(long address) {
    for (Section section : sections) {
      if (address >= section.address() && address - section.address() < section.size()) {
        return section.offset() + address - section.address();
      }
    }
    throw new MalformedException("an address lies in none of its sections");
  }
}
