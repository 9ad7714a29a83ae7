package io.github.cudamaven.core.binary;

import io.github.cudamaven.loader.format.Architecture;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/** Compute capabilities from one to another, written 86 for 8.6. */
public record GpuRange(int first, int last) {
  private static final int ALL_LATER = 9999;

  private static GpuRange of(Architecture architecture) {
    int number = architecture.number();
    int lastOfMajor = number / 10 * 10 + 9;
    if (architecture.runsOn(lastOfMajor + 1)) {
      return new GpuRange(number, Math.max(number, ALL_LATER));
    }
    return new GpuRange(number, architecture.runsOn(lastOfMajor) ? lastOfMajor : number);
  }

  /** The GPUs that run some of this code, with overlapping and adjacent ranges merged. */
  public static List<GpuRange> of(Collection<Architecture> architectures) {
    Deque<GpuRange> merged = new ArrayDeque<>();
    for (GpuRange next :
        architectures.stream()
            .map(GpuRange::of)
            .sorted(Comparator.comparingInt(GpuRange::first))
            .toList()) {
      GpuRange earlier =
          !merged.isEmpty() && next.first <= merged.getLast().last + 1 ? merged.removeLast() : next;
      merged.add(new GpuRange(earlier.first, Math.max(earlier.last, next.last)));
    }
    return List.copyOf(merged);
  }

  /** Whether this code runs on every GPU that the wanted architecture stands for. */
  public static boolean covers(Collection<Architecture> code, Architecture wanted) {
    GpuRange needed = of(wanted);
    return of(code).stream()
        .anyMatch(range -> range.first <= needed.first && range.last >= needed.last);
  }

  @Override
  public String toString() {
    String start = first / 10 + "." + first % 10;
    if (last >= ALL_LATER) {
      return start + " and later";
    }
    if (first == last) {
      return start;
    }
    String end = last / 10 + "." + (last % 10 == 9 ? "x" : last % 10);
    return first % 10 == 0 && last == first + 9 ? end : start + "-" + end;
  }
}
