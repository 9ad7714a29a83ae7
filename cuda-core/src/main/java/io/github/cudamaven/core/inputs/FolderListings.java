package io.github.cudamaven.core.inputs;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Stamp;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The entries of the folders that tools search, each folder listed once. */
final class FolderListings {
  /** A folder's stamp before it was listed, and the precompiled headers in it. */
  record Listing(String stamp, List<String> precompiled) {}

  private final Path folder;
  private final Map<String, Listing> listings = new ConcurrentHashMap<>();
  // Entries are in lower case, as some file systems ignore it.
  private final Map<String, Collection<String>> foldersByEntry = new ConcurrentHashMap<>();

  /** Relative paths start at {@code folder}. */
  FolderListings(Path folder) {
    this.folder = folder;
  }

  Listing of(String searched) {
    return listings.computeIfAbsent(searched, this::list);
  }

  /** The first part of a name, which a folder must have as an entry for the name to be found. */
  static String start(String name) {
    int slash = name.indexOf('/');
    return (slash < 0 ? name : name.substring(0, slash)).toLowerCase(Locale.ROOT);
  }

  /** The folders that have this {@link #start}. It grows as more are listed. */
  Collection<String> having(String start) {
    return foldersByEntry.computeIfAbsent(start, key -> new ConcurrentLinkedQueue<>());
  }

  static String inside(String searched, String name) {
    return searched.equals(".") || name.startsWith("/") ? name : searched + "/" + name;
  }

  private Listing list(String searched) {
    Path path = folder.resolve(searched);
    String stamp = Stamp.of(path).text();
    // An empty first part stands for an absolute name.
    Set<String> entries = new HashSet<>(List.of(".", "..", ""));
    List<String> precompiled = new ArrayList<>();
    for (String name : Objects.requireNonNullElse(Disk.forReading(path).list(), new String[0])) {
      entries.add(name.toLowerCase(Locale.ROOT));
      if (name.endsWith(".gch")) {
        precompiled.add(inside(searched, name));
      }
    }
    for (String entry : entries) {
      having(entry).add(searched);
    }
    return new Listing(stamp, precompiled);
  }
}
