package io.github.cudamaven.core.release;

import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.loader.format.NativesManifest;

/** One variant of a release, and where it came from in the words of the index. */
record Gathered(NativesJar jar, NativesManifest manifest, String origin) {
  static final String BUILT_HERE = "built here";
  static final String FROM_THE_FOLDER = "gathered";
  static final String CARRIED = "carried from ";

  /**
   * A carried jar stays the same byte for byte, and one with no input record has only its digest.
   */
  boolean keepsItsDigest() {
    return origin.startsWith(CARRIED) || jar.inputs() == null;
  }
}
