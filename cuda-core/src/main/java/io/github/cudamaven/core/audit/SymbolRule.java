package io.github.cudamaven.core.audit;

import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.BinaryReader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Looks for each undefined symbol in the libraries that a binary needs, as the dynamic linker will.
 */
public final class SymbolRule {
  private SymbolRule() {}

  /** {@code locate} finds a needed library on this machine. */
  public static void check(
      Binary binary, Function<String, Optional<Path>> locate, Findings findings) {
    Set<String> open = new TreeSet<>(binary.tables().undefined());
    // The JVM has these.
    open.removeIf(symbol -> symbol.startsWith("JNI_") || symbol.startsWith("JAWT_"));
    Deque<String> needs = new ArrayDeque<>(binary.tables().needs());
    Set<String> seen = new HashSet<>();
    List<String> unread = new ArrayList<>();
    while (!needs.isEmpty() && !open.isEmpty()) {
      String need = needs.remove();
      if (seen.add(need)) {
        locate
            .apply(need)
            .flatMap(file -> BinaryReader.tables(file, open::contains))
            .ifPresentOrElse(
                tables -> {
                  open.removeAll(tables.exports());
                  needs.addAll(tables.needs());
                },
                () -> unread.add(need));
      }
    }
    unread.retainAll(binary.tables().needs());
    Findings file = findings.about(binary.fileName());
    open.stream()
        .collect(
            Collectors.groupingBy(symbol -> file.about(symbol).isWaived(Rule.UNRESOLVED_SYMBOL)))
        .forEach((waived, symbols) -> report(binary, symbols, unread, file));
  }

  private static void report(
      Binary binary, List<String> symbols, List<String> unread, Findings file) {
    String hint =
        symbols.stream().anyMatch(symbol -> symbol.matches("cu[A-Z].*"))
            ? " (the driver API is cuda)"
            : "";
    String message =
        String.format(
            "%s uses %s, which nothing that it needs provides. Define it, or add its library"
                + " to %s%s.",
            binary.name(), Text.some(symbols), Option.LINKS, hint);
    if (symbols.stream().anyMatch(symbol -> symbol.startsWith("__cudaRegisterLinkedBinary"))) {
      message +=
          " __cudaRegisterLinkedBinary shows relocatable device code that had no device link:"
              + " set "
              + Option.RELOCATABLE_DEVICE_CODE
              + ", or in CMake CUDA_RESOLVE_DEVICE_SYMBOLS.";
    }
    if (unread.isEmpty()) {
      file.about(symbols.get(0)).error(Rule.UNRESOLVED_SYMBOL, message);
    } else {
      file.warning(
          Rule.UNRESOLVED_SYMBOL,
          "%s It may be in %s, which could not be found to check.",
          message,
          Text.join(unread));
    }
  }
}
