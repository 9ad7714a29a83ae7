package io.github.cudamaven.core.inputs;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import java.io.File;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the tools of a build read, all together.
 *
 * @param searched the folders in which a new file could be found in place of one of these
 * @param asked the names that __has_include asked for
 * @param written the files that the build itself writes, moves or deletes among the sources
 * @param unseen what may have been read besides these, with the first steps that may have
 */
public record FilesRead(
    Set<String> files,
    Set<String> searched,
    Set<String> asked,
    Set<Glob> globs,
    Set<String> written,
    Map<Reach, String> unseen) {
  public static FilesRead only(Collection<String> files) {
    return new FilesRead(Set.copyOf(files), Set.of(), Set.of(), Set.of(), Set.of(), Map.of());
  }

  /** One whose sets can be added to. */
  public static FilesRead empty() {
    return NOTHING.plus(NOTHING);
  }

  public static FilesRead unseen(Reach reach, String step) {
    return new FilesRead(Set.of(), Set.of(), Set.of(), Set.of(), Set.of(), Map.of(reach, step));
  }

  public static final FilesRead NOTHING = only(Set.of());

  public static FilesRead of(Collection<Dependencies> calls, Fingerprints fingerprints) {
    FilesRead read = empty();
    for (Dependencies call : calls) {
      read.files.addAll(call.system());
      read.files.addAll(call.project());
      read.searched.addAll(call.searchPath());
    }
    for (String file : read.files) {
      read.asked.addAll(fingerprints.namesAskedBy(file));
      read.searched.add(file.substring(0, Math.max(0, file.lastIndexOf('/'))));
    }
    calls.stream()
        .filter(call -> call.coverage() != Dependencies.Coverage.COMPLETE)
        .flatMap(Dependencies::all)
        .filter(fingerprints::embeds)
        .findFirst()
        .ifPresent(file -> read.unseen.put(Reach.FILES, new File(file).getName() + "'s .incbin"));
    if (calls.stream().anyMatch(call -> call.coverage() == Dependencies.Coverage.JOINED_WORD)) {
      read.unseen.put(Reach.FILES, "a word that macros put together");
    }
    return read;
  }

  /**
   * The files that went into the result and that the build did not make. Relative names start at
   * {@code folder}.
   */
  public Stream<Path> inputs(Path folder) {
    return resolve(files, folder).filter(file -> !written.contains(file.toString()));
  }

  /** After a symbolic link, ".." leads elsewhere than it seems to. */
  public static Stream<Path> resolve(Collection<String> names, Path folder) {
    return names.stream()
        .map(folder::resolve)
        .map(
            path ->
                path.normalize().equals(path) || Disk.exists(path.normalize())
                    ? path.normalize()
                    : Disk.real(path));
  }

  public FilesRead plus(FilesRead more) {
    Map<Reach, String> steps = new TreeMap<>(unseen);
    more.unseen.forEach(
        (reach, step) ->
            steps.merge(
                reach,
                step,
                (first, next) ->
                    Stream.of((first + " or " + next).split(" or "))
                        .distinct()
                        .limit(3)
                        .collect(joining(" or "))));
    return new FilesRead(
        union(files, more.files),
        union(searched, more.searched),
        union(asked, more.asked),
        union(globs, more.globs),
        union(written, more.written),
        steps);
  }

  private static <T> Set<T> union(Set<T> first, Set<T> second) {
    Set<T> all = new HashSet<>(first);
    all.addAll(second);
    return all;
  }
}
