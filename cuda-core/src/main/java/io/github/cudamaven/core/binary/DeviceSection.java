package io.github.cudamaven.core.binary;

import io.github.cudamaven.loader.library.ElfFile;
import io.github.cudamaven.loader.library.LibraryFile;
import java.util.List;

/**
 * A stretch of a file that holds nothing but fatbins. Relocatable ones are the inputs of a device
 * link.
 */
record DeviceSection(long offset, long size, boolean relocatable) {
  /** A DLL has only the first eight letters of a section's name. */
  static List<DeviceSection> in(LibraryFile file) {
    return file.sections.stream()
        .filter(
            each ->
                each.type != ElfFile.NO_BITS
                    && each.name.matches("\\.nv_fatb(in)?|__nv_rel(fatbin)?"))
        .map(each -> new DeviceSection(each.offset, each.size, each.name.contains("rel")))
        .toList();
  }

  boolean contains(long position) {
    return position >= offset && position - offset < size;
  }

  Fatbin.Role role() {
    return relocatable ? Fatbin.Role.RELOCATABLE : Fatbin.Role.REGISTERED;
  }
}
