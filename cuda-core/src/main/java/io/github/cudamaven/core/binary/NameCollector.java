package io.github.cudamaven.core.binary;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Collects the names that one library holds, within a memory bound. */
final class NameCollector {
  static final long MAX_KEPT_BYTES = 32L << 20;
  static final int ENTRY_OVERHEAD = 80;

  final List<String> needs = new ArrayList<>();
  final List<String> searchPaths = new ArrayList<>();
  final Set<String> exports = new HashSet<>();
  final Set<String> undefined = new TreeSet<>();
  final Set<String> symbolVersions = new TreeSet<>();
  @Nullable String soname;
  boolean executableStack;

  private final Predicate<String> wanted;
  private long kept;

  /** A large library exports hundreds of thousands of symbols, so only the wanted ones are kept. */
  NameCollector(Predicate<String> wanted) {
    this.wanted = wanted;
  }

  void export(String name) {
    if (wanted.test(name)) {
      add(exports, name);
    }
  }

  void add(Collection<String> collection, String name) {
    kept += name.length() + ENTRY_OVERHEAD;
    if (kept > MAX_KEPT_BYTES) {
      throw new MalformedException("its symbol names take more than the limit of 32 MiB");
    }
    collection.add(name);
  }

  DynamicTables tables(DynamicTables.Format format, @Nullable String platform) {
    return new DynamicTables(
        format,
        platform,
        soname,
        needs,
        searchPaths,
        exports,
        undefined,
        symbolVersions,
        executableStack);
  }
}
