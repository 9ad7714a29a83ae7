package io.github.cudamaven.core.inputs;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * What the tools of a build read, all together.
 *
 * @param searched the folders in which a new file could be found in place of one of these
 * @param asked the names that __has_include asked for
 */
public record FilesRead(
    Set<String> files, Set<String> searched, Set<String> asked, Set<Glob> globs) {
  public static final FilesRead NOTHING = new FilesRead(Set.of(), Set.of(), Set.of(), Set.of());

  public static FilesRead of(Collection<Dependencies> calls, Fingerprints fingerprints) {
    FilesRead read = NOTHING.plus(NOTHING);
    for (Dependencies call : calls) {
      read.files.addAll(call.system());
      read.files.addAll(call.project());
      read.searched.addAll(call.searchPath());
    }
    for (String file : read.files) {
      read.asked.addAll(fingerprints.namesAskedBy(file));
      read.searched.add(file.substring(0, Math.max(0, file.lastIndexOf('/'))));
    }
    return read;
  }

  public FilesRead plus(FilesRead more) {
    return new FilesRead(
        union(files, more.files),
        union(searched, more.searched),
        union(asked, more.asked),
        union(globs, more.globs));
  }

  private static <T> Set<T> union(Set<T> first, Set<T> second) {
    Set<T> all = new HashSet<>(first);
    all.addAll(second);
    return all;
  }
}
