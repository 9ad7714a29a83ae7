package io.github.cudamaven.loader;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/** What has been loaded for one class loader. */
final class LoaderState {
  private static final Map<ClassLoader, LoaderState> ALL = new WeakHashMap<>();

  /** By module folder and name. */
  final Map<String, LoadedLibrary> libraries = new ConcurrentHashMap<>();

  /** The variant of each of a module's own files that is in use, by module folder and file name. */
  final Map<String, String> variants = new ConcurrentHashMap<>();

  /** Each library's name as it was loaded, and its own. */
  final Map<String, String> names = new ConcurrentHashMap<>();

  /** The slot that its libraries come from, by their variant's folder. */
  final Map<String, Integer> slots = new ConcurrentHashMap<>();

  /** The module folders for which an idle GPU has been logged. */
  final Set<String> warned = ConcurrentHashMap.newKeySet();

  static LoaderState of(ClassLoader loader) {
    synchronized (ALL) {
      LoaderState state = ALL.get(loader);
      if (state == null) {
        state = new LoaderState();
        ALL.put(loader, state);
      }
      return state;
    }
  }

  /** The names under which its libraries and its parents' were loaded, by their own names. */
  static Map<String, Set<String>> visibleNames(ClassLoader loader) {
    Map<String, Set<String>> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (ClassLoader each = loader; each != null; each = each.getParent()) {
      for (Map.Entry<String, String> name : of(each).names.entrySet()) {
        all.putIfAbsent(name.getValue(), new TreeSet<String>());
        requireNonNull(all.get(name.getValue())).add(name.getKey());
      }
    }
    return all;
  }
}
