package io.github.cudamaven.core.audit;

import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.BinaryReader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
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

  /** {@code locate} finds a needed library on this machine, and {@code shipped} are the jar's. */
  public static void check(
      Binary binary,
      Collection<Binary> shipped,
      Function<String, Optional<Path>> locate,
      Findings findings) {
    List<Binary> users = binary.tables().exports().isEmpty() ? users(binary, shipped) : List.of();
    if (users.isEmpty()) {
      check(binary, binary.tables().needs(), locate, findings);
    }
    // It is loaded only for those, and then finds the symbols of all that they need.
    for (Binary user : users) {
      List<String> group = new ArrayList<>(binary.tables().needs());
      group.add(user.fileName());
      check(binary, group, locate, findings);
    }
  }

  /** The libraries that need it, at any remove, and that the loader may be asked for. */
  private static List<Binary> users(Binary binary, Collection<Binary> shipped) {
    Set<String> names = new HashSet<>(Set.of(binary.fileName()));
    List<Binary> users = new ArrayList<>();
    for (int before = 0; before < names.size(); ) {
      before = names.size();
      for (Binary other : shipped) {
        if (!Collections.disjoint(other.tables().needs(), names) && names.add(other.fileName())) {
          users.add(other);
        }
      }
    }
    users.removeIf(
        user ->
            user.tables().exports().isEmpty()
                && shipped.stream()
                    .anyMatch(other -> other.tables().needs().contains(user.fileName())));
    return users;
  }

  private static void check(
      Binary binary,
      List<String> scope,
      Function<String, Optional<Path>> locate,
      Findings findings) {
    Set<String> open = new TreeSet<>(binary.tables().undefined());
    // The JVM has these.
    open.removeIf(symbol -> symbol.startsWith("JNI_") || symbol.startsWith("JAWT_"));
    Deque<String> needs = new ArrayDeque<>(scope);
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
