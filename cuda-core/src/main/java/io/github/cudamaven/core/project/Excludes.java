package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
