package io.github.cudamaven.core.inputs;

import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Stamp;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The hashes of headers and libraries outside the project, kept in the cache folder. So a build
 * after a clean, or in another checkout, does not read the toolkit again.
 */
public final class InstalledHashes {
  // Past this, only what the last build used is kept, as every build from nothing parses the file.
  private static final int MAX_FILES = 4000;

  /** Another version of the plugin may find other lookups in the same file. */
  private record Stored(String plugin, Map<String, FileHashes.Known> files) {}

  private final Path file;
  private final Map<String, FileHashes.Known> used = new HashMap<>();
  private @Nullable Map<String, FileHashes.Known> stored;
  private boolean learned;

  public InstalledHashes(Path file) {
    this.file = file;
  }

  /** Null unless the file had this very stamp when it was hashed. */
  synchronized FileHashes.@Nullable Known find(String name, Stamp stamp) {
    FileHashes.Known known = stored().get(name);
    if (known == null || !known.stamp().equals(stamp.text())) {
      return null;
    }
    used.put(name, known);
    return known;
  }

  /** Takes a hash only if any later change must give the file another stamp. */
  synchronized void add(String name, FileHashes.Known known) {
    if (known.settled()) {
      used.put(name, known);
      learned = true;
    }
  }

  private Map<String, FileHashes.Known> stored() {
    if (stored == null) {
      stored =
          Json.recall(file, Stored.class)
              .filter(found -> found.plugin().equals(Stamp.ofPlugin()))
              .map(Stored::files)
              .orElse(Map.of());
    }
    return stored;
  }

  /** Of concurrent builds the last wins, which costs the others only time. */
  public synchronized void save(Log log) {
    if (!learned) {
      return;
    }
    Map<String, FileHashes.Known> all = new TreeMap<>(stored());
    all.putAll(used);
    try {
      Json.remember(file, new Stored(Stamp.ofPlugin(), all.size() > MAX_FILES ? used : all));
    } catch (UncheckedIOException e) {
      log.debug("Not cached: " + e.getMessage());
    }
  }
}
