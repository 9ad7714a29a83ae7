package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The files that a configure step left in the build folder, such as the result of configure_file.
 * They are deleted before the next, which may no longer make them.
 */
final class ConfiguredFiles {
  private static final Pattern CMAKES_OWN =
      Pattern.compile(
          "build\\.ninja|\\.ninja_\\w+|Makefile|CMakeCache\\.txt|cmake_install\\.cmake|compile_commands\\.json");

  private record Version(String hash, FileTime modified) {}

  private final Path build;
  private final Map<Path, Version> deleted = new HashMap<>();
  private final Set<Path> kept;

  /** Deletes what the last configure step made. */
  ConfiguredFiles(Path build, List<String> made) {
    this.build = build;
    for (Path file : made.stream().map(build::resolve).filter(Files::isRegularFile).toList()) {
      deleted.put(
          file,
          new Version(Hashes.of(file), Disk.unchecked(() -> Files.getLastModifiedTime(file))));
      Disk.delete(file);
    }
    kept = new HashSet<>(list());
  }

  /**
   * Returns what has been made since. A file that is as it was gets its time stamp back, so that
   * nothing is compiled for it.
   */
  List<String> finish() {
    List<Path> made = list().stream().filter(file -> !kept.contains(file)).toList();
    for (Path file : made) {
      Version before = deleted.get(file);
      if (before != null && before.hash().equals(Hashes.of(file))) {
        Disk.unchecked(() -> Files.setLastModifiedTime(file, before.modified()));
      }
    }
    return made.stream().map(file -> build.relativize(file).toString()).toList();
  }

  /** FetchContent's downloads in _deps stay, and so does all that a link leads to. */
  private List<Path> list() {
    return Disk.files(
            build,
            folder ->
                !Disk.name(folder).matches("CMakeFiles|\\.cmake|_deps")
                    && !Files.isSymbolicLink(folder))
        .stream()
        .filter(
            file -> !CMAKES_OWN.matcher(Disk.name(file)).matches() && !Files.isSymbolicLink(file))
        .toList();
  }
}
