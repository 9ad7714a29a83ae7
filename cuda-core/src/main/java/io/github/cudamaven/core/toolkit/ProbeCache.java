package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.process.Machine;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Remembers what a compiler said about itself, for as long as the files behind the answer stay as
 * they are.
 */
public final class ProbeCache {

  private record Entry(Map<String, String> stamps, String value) {}

  private ProbeCache() {}

  /** The probe adds each file that its answer rests on to the list that it is given. */
  public static <T> T get(
      Machine machine, List<String> key, Class<T> type, Function<List<Path>, T> probe) {
    String name = Hashes.of(List.of(type.getName(), Hashes.of(key)));
    Path file = machine.cache().resolve("probes").resolve(name);
    Entry known = Json.recall(file, Entry.class).orElse(null);
    if (known != null && known.stamps().equals(stamps(known.stamps().keySet()))) {
      return Json.parse(known.value(), type);
    }
    List<Path> witnesses = new ArrayList<>();
    T value = probe.apply(witnesses);
    try {
      Json.remember(file, new Entry(stamps(witnesses), Json.compact(value)));
    } catch (UncheckedIOException e) {
      machine.log().debug("Not cached: " + e.getMessage());
    }
    return value;
  }

  private static Map<String, String> stamps(Collection<?> files) {
    Map<String, String> stamps = new TreeMap<>();
    files.forEach(file -> stamps.put(file.toString(), Stamp.of(Path.of(file.toString())).text()));
    return stamps;
  }
}
