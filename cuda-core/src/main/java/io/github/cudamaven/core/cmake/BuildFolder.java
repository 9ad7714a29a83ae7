package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.engine.Ledger;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lists and empties a CMake build folder. It follows no link, and can spare the downloads. */
record BuildFolder(Path path) {
  // FetchContent's sources, with the stamps of their downloads.
  private static final Pattern FETCHED =
      Pattern.compile("(_deps/[^/]+-(src|subbuild|tmp)|CMakeFiles/fc-\\w+)(/.*)?");
  // ExternalProject uses such an archive again only if it has the declared hash.
  private static final Pattern ARCHIVE =
      Pattern.compile(".*-prefix/src/[^/]+\\.(tar(\\.\\w+)?|tgz|tbz2|txz|zip|7z)");
  // What two configure steps with the same result write differently, and what Make writes to.
  private static final Pattern VARYING =
      Pattern.compile(
          "CMakeFiles/(\\d+\\.\\d[^/]*/.*|CMake[^/]*\\.(log|yaml)|Makefile\\.cmake|CMake(Scratch|Tmp)/.*)|.*/(compiler_)?depend\\.(make|ts)");

  static BuildFolder of(Target target) {
    return new BuildFolder(target.workFolder().resolve(Ledger.RELOCATED));
  }

  /** By their relative paths, without FetchContent's sources and the File API's replies. */
  NavigableSet<String> entries() {
    NavigableSet<String> entries = new TreeSet<>();
    addEntries(path, entries);
    return entries;
  }

  private void addEntries(Path folder, Set<String> entries) {
    for (Path entry : children(folder)) {
      if (!isFetched(entry)) {
        entries.add(Disk.portable(path.relativize(entry)));
        addEntries(entry, entries);
      }
    }
  }

  /** None for a file or a link. */
  private List<Path> children(Path entry) {
    boolean entered =
        entry.equals(path) || (Disk.isFolder(entry) && Disk.linkTarget(entry).isEmpty());
    return entered ? Disk.children(entry, name -> !name.equals(".cmake")) : List.of();
  }

  boolean isFetched(Path entry) {
    return FETCHED.matcher(Disk.portable(path.relativize(entry))).matches();
  }

  /** The files among these that say what a configure step found. A trial project's say nothing. */
  List<Path> results(Set<String> entries) {
    List<String> trials =
        entries.stream()
            .filter(entry -> entry.endsWith("/CMakeCache.txt"))
            .map(entry -> entry.replace("CMakeCache.txt", ""))
            .toList();
    return entries.stream()
        .filter(entry -> !entry.equals("CMakeCache.txt") && !VARYING.matcher(entry).matches())
        .filter(entry -> trials.stream().noneMatch(entry::startsWith))
        .map(path::resolve)
        .filter(file -> !Disk.isFolder(file))
        .toList();
  }

  /** Deletes all but these entries and the downloads. */
  void keepOnly(Set<String> kept) {
    for (String entry : entries().descendingSet()) {
      Path file = path.resolve(entry);
      if (!kept.contains(entry) && children(file).isEmpty() && !ARCHIVE.matcher(entry).matches()) {
        Disk.delete(file);
      }
    }
  }

  void deleteFetched() {
    Stream.of("_deps", "CMakeFiles")
        .flatMap(name -> Disk.children(path.resolve(name)).stream())
        .filter(this::isFetched)
        .forEach(Disk::delete);
  }
}
