package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.codehaus.plexus.util.SelectorUtils;
import org.jspecify.annotations.Nullable;

/** The files that the user says are no native sources: globs from any of the source folders. */
public record Excludes(List<Path> folders, List<String> globs, @Nullable Path kernelFolder) {
  public static final Excludes NONE = new Excludes(List.of(), List.of(), null);

  /** A glob that matches a folder excludes all that is in it. */
  public static Excludes of(List<Path> folders, List<String> typed) {
    List<String> globs = new ArrayList<>();
    for (String glob : typed) {
      String tidy = glob.replace('\\', '/').replaceFirst("^\\.?/", "").replaceFirst("/+$", "");
      globs.addAll(List.of(tidy, tidy + "/**"));
    }
    return new Excludes(folders, globs, null);
  }

  /** For a library whose folder holds the kernels' folder too. */
  Excludes andKernelsIn(Path folder) {
    return new Excludes(folders, globs, folder);
  }

  /** For any file of the checkout: a glob may also start at these folders, or with "../". */
  public boolean matchesFrom(List<Path> more, Path file) {
    return Stream.concat(folders.stream(), more.stream())
        .filter(folder -> Objects.equals(folder.getRoot(), file.getRoot()))
        .map(folder -> Disk.portable(folder.relativize(file)))
        .anyMatch(
            path ->
                globs.stream()
                    .anyMatch(
                        glob ->
                            path.startsWith("../") == glob.startsWith("../")
                                && SelectorUtils.matchPath(glob, path, "/", true)));
  }

  public boolean matches(Path file) {
    if (kernelFolder != null
        && file.startsWith(kernelFolder)
        && Disk.name(file).matches("(?i).*\\.cu")) {
      return true;
    }
    for (Path folder : globs.isEmpty() ? List.<Path>of() : folders) {
      String path = file.startsWith(folder) ? Disk.portable(folder.relativize(file)) : "";
      if (!path.isEmpty()
          && globs.stream().anyMatch(glob -> SelectorUtils.matchPath(glob, path, "/", true))) {
        return true;
      }
    }
    return false;
  }
}
