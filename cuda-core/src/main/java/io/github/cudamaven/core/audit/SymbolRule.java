package io.github.cudamaven.core.audit;

import static java.util.stream.Collectors.joining;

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

/**
 * Looks for each undefined symbol in the libraries that a binary needs, as the dynamic linker will.
 */
public final class SymbolRule {
  private static final int MAX_SHOWN = 10;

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
    if (open.isEmpty()) {
      return;
    }
    String message =
        String.format(
            "%s uses %s%s, which nothing that it needs provides. Define it, or add its library to"
                + " %s%s",
            binary.name(),
            open.stream().limit(MAX_SHOWN).collect(joining(", ")),
            open.size() > MAX_SHOWN ? " and " + (open.size() - MAX_SHOWN) + " more" : "",
            Option.LINKS,
            open.stream().anyMatch(symbol -> symbol.matches("cu[A-Z].*"))
                ? " (the driver API is cuda)."
                : ".");
    unread.retainAll(binary.tables().needs());
    if (unread.isEmpty()) {
      findings.error(Rule.UNRESOLVED_SYMBOL, message);
    } else {
      findings.warning(
          Rule.UNRESOLVED_SYMBOL,
          message + " It may be in " + Text.join(unread) + ", which could not be found to check.");
    }
  }
}
