package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.Disk;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Lists and empties a CMake build folder. It follows no link, and can spare what was downloaded.
 */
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

  /** By their relative paths, without FetchContent's sources and the File API's replies. */
  Set<String> entries() {
    Set<String> entries = new TreeSet<>();
    Deque<Path> folders = new ArrayDeque<>(List.of(path));
    while (!folders.isEmpty()) {
      for (Path entry : Disk.children(folders.pop(), name -> !name.equals(".cmake"))) {
        if (!isFetched(entry)
            && entries.add(Disk.portable(path.relativize(entry)))
            && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
          folders.push(entry);
        }
      }
    }
    return entries;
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
        .filter(
            entry ->
                !entry.equals("CMakeCache.txt")
                    && !VARYING.matcher(entry).matches()
                    && trials.stream().noneMatch(entry::startsWith))
        .map(path::resolve)
        .filter(file -> !Disk.isFolder(file))
        .toList();
  }

  /** Deletes all but these entries and the downloads. */
  void keepOnly(Set<String> kept) {
    List<String> entries = new ArrayList<>(entries());
    Collections.reverse(entries);
    for (String entry : entries) {
      Path file = path.resolve(entry);
      boolean holdsMore =
          Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)
              && !Disk.children(file, name -> !name.equals(".cmake")).isEmpty();
      if (!kept.contains(entry) && !holdsMore && !ARCHIVE.matcher(entry).matches()) {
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
