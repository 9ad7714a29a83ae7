package io.github.cudamaven.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * What earlier tests have learned of the installed tools: their probes, CMake's compiler checks and
 * the hashes of their headers. Each test gets a copy, so no other test writes to its cache.
 */
final class SharedProbes {
  private static final Map<Path, byte[]> FILES = new HashMap<>();

  private SharedProbes() {}

  /** Fills a cache that has no probes yet. */
  static synchronized void copyTo(Path cache) {
    if (!Files.exists(cache.resolve("probes"))) {
      Disk.folder(cache.resolve("probes"));
      FILES.forEach((name, bytes) -> Disk.write(cache.resolve(name), bytes));
    }
  }

  /** Leaves out the probes of tools that a test has made beside its cache. */
  static synchronized void learnFrom(Path cache) {
    for (String kind : new String[] {"probes", "hashes"}) {
      // A name with a dot is that of a file which is being written.
      for (Path file : Disk.children(cache.resolve(kind), name -> !name.contains("."))) {
        byte[] bytes = Disk.bytes(file);
        if (kind.equals("hashes") || !new String(bytes, UTF_8).contains(cache.getParent() + "/")) {
          FILES.put(cache.relativize(file), bytes);
        }
      }
    }
  }
}
