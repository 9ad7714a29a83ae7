package io.github.cudamaven.core.binary;

/**
 * A stretch of a file that holds nothing but fatbins. Relocatable ones are the inputs of a device
 * link.
 */
record DeviceSection(long offset, long size, boolean relocatable) {
  boolean contains(long position) {
    return position >= offset && position - offset < size;
  }

  Fatbin.Role role() {
    return relocatable ? Fatbin.Role.RELOCATABLE : Fatbin.Role.REGISTERED;
  }
}
