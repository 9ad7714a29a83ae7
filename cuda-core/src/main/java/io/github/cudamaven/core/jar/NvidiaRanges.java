package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.Fatbin;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Stores which fatbins of a library came from NVIDIA's static libraries, as only its build knows
 * that for sure.
 */
final class NvidiaRanges {
  private NvidiaRanges() {}

  /** The offsets of the first and the last fatbin of each run. */
  static List<String> of(Binary binary) {
    List<String> ranges = new ArrayList<>();
    Set<Long> nvidia =
        binary.code().nvidia().stream().map(Fatbin::offset).collect(Collectors.toSet());
    long first = -1;
    for (Fatbin fatbin : binary.tables().isNvidias() ? List.<Fatbin>of() : binary.code().all()) {
      if (!nvidia.contains(fatbin.offset())) {
        first = -1;
      } else if (first < 0) {
        first = fatbin.offset();
        ranges.add(first + "-" + first);
      } else {
        ranges.set(ranges.size() - 1, first + "-" + fatbin.offset());
      }
    }
    return ranges;
  }

  /** Throws IllegalArgumentException for a malformed range. */
  static Predicate<Fatbin> parse(List<String> ranges) {
    TreeMap<Long, Long> lastByFirst = new TreeMap<>();
    for (String range : ranges) {
      int dash = Math.max(0, range.indexOf('-'));
      lastByFirst.put(
          Long.parseLong(range.substring(0, dash)), Long.parseLong(range.substring(dash + 1)));
    }
    return fatbin ->
        lastByFirst.floorKey(fatbin.offset()) != null
            && fatbin.offset() <= lastByFirst.floorEntry(fatbin.offset()).getValue();
  }
}
