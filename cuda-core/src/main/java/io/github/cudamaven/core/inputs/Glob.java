package io.github.cudamaven.core.inputs;

import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.List;
import org.codehaus.plexus.util.SelectorUtils;

/**
 * A listing that a build asked for, as with CMake's file(GLOB). {@code name} is a pattern with *
 * and ?.
 */
public record Glob(String folder, String name, boolean recursive) {
  // Written out, as a record's own are slow to link in a cold JVM.
  @Override
  public boolean equals(Object other) {
    return other instanceof Glob glob
        && folder.equals(glob.folder)
        && name.equals(glob.name)
        && recursive == glob.recursive;
  }

  @Override
  public int hashCode() {
    return folder.hashCode() ^ name.hashCode();
  }

  public static Glob of(Path start, String pattern, boolean recursive) {
    String plain = pattern.replaceAll("\\[[^]]*]", "?");
    String fixed = plain.replaceFirst("/?[^/]*([*?].*)?$", "");
    String rest = plain.substring(fixed.length()).replaceFirst("^/", "");
    return new Glob(
        start.resolve(fixed).normalize().toString(),
        rest.substring(rest.lastIndexOf('/') + 1),
        recursive || rest.contains("/"));
  }

  /** All that it may find now, outside one folder. */
  public List<Path> all(Path skipped) {
    Path root = Path.of(folder);
    return (recursive
            ? Disk.files(root, each -> !each.equals(skipped) && !each.endsWith(".git"))
            : Disk.children(root))
        .stream().filter(path -> SelectorUtils.match(name, Disk.name(path), false)).toList();
  }

  /** The sources that it finds now outside the build folder. */
  public List<Path> matches(Path build) {
    Path root = Path.of(folder);
    return (recursive ? SourceTree.files(root) : Disk.children(root))
        .stream()
            .filter(
                path ->
                    SelectorUtils.match(name, Disk.name(path))
                        && !Disk.name(path).startsWith(".")
                        && !path.startsWith(build))
            .toList();
  }
}
