package io.github.cudamaven.core.inputs;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Stamp;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tells whether paths have stayed as they were since a tool started. If one has not, nobody knows
 * which version the tool saw.
 */
public final class Stillness {
  private final Path folder;
  private final Path generated;
  private final long startMillis;
  private final long clockAhead;
  private final boolean writesGenerated;
  private FilesBefore before = FilesBefore.NOT_NEEDED;
  private final Set<Path> written = new HashSet<>();
  private final Map<Path, Boolean> stillPaths = new HashMap<>();
  private final Map<Path, Boolean> stillParents = new HashMap<>();
  private final Map<String, String> stillFiles = new HashMap<>();

  /** For work that writes under {@code generated}. Relative paths start at {@code folder}. */
  public Stillness(Path folder, Path generated, long startMillis) {
    this(folder, generated, startMillis, true);
  }

  /**
   * For a tool that starts now, and writes only in its new folder {@code scratch}. That folder's
   * stamp tells the time of the file system, which may be a server's.
   */
  public Stillness(Path folder, Path generated, Path scratch) {
    this(folder, generated, Stamp.of(scratch).changedMillis(), false);
  }

  private Stillness(Path folder, Path generated, long fileSystemMillis, boolean writesGenerated) {
    this.folder = folder;
    this.generated = generated;
    this.writesGenerated = writesGenerated;
    long now = System.currentTimeMillis();
    startMillis = Math.min(now, fileSystemMillis);
    clockAhead = Math.max(0, fileSystemMillis - now);
  }

  public Stillness comparing(FilesBefore snapshot) {
    before = snapshot;
    return this;
  }

  /**
   * Has it overlook files that the tool itself writes elsewhere, and the time stamps of their
   * folders.
   */
  public Stillness besides(Collection<Path> files) {
    files.forEach(file -> written.addAll(List.of(file, Disk.parent(file))));
    return this;
  }

  /**
   * {@code stamp} is the one that the file or folder had when it was hashed or listed. The tool
   * must have ended, so that one answer serves all the objects that it made.
   */
  boolean heldStill(String name, String stamp) {
    if (stamp.equals(stillFiles.get(name))) {
      return true;
    }
    Path path = folder.resolve(name);
    Stamp now = Stamp.of(path);
    // Other steps write into the generated folders meanwhile, but not the files that this one
    // reads.
    boolean exempt =
        path.normalize().startsWith(generated) && (writesGenerated || !Disk.isFile(path));
    boolean still =
        exempt
            || written.contains(path.normalize())
            || (now.text().equals(stamp) && heldStill(path, now));
    if (still) {
      stillFiles.put(name, stamp);
    }
    return still;
  }

  public boolean heldStill(Path path) {
    return heldStill(path, Stamp.of(path));
  }

  private boolean heldStill(Path path, Stamp now) {
    if (written.contains(path.normalize())) {
      return true;
    }
    if (!now.text().equals(Stamp.ABSENT.text())) {
      return !isDuringTheCall(now.changedMillis())
          && !before.hasChanged(path)
          && leadsToTheSamePlace(path);
    }
    // It may have been there when the tool looked. Folders above the project or its build folder
    // are busy for other reasons.
    Path parent = path.getParent();
    if (parent != null && !stillParents.containsKey(parent)) {
      stillParents.put(parent, isBusy(Disk.real(parent)) || heldStill(parent));
    }
    return stillParents.getOrDefault(parent, true);
  }

  private boolean isBusy(Path path) {
    return (folder.startsWith(path) || generated.startsWith(path)) && !folder.equals(path);
  }

  /**
   * Renaming a folder, or moving a link, changes what a path means and leaves the files' times
   * alone.
   */
  private boolean leadsToTheSamePlace(Path path) {
    Path parent = path.getParent();
    if (parent == null
        || generated.startsWith(path)
        || path.normalize().startsWith(generated)
        || folder.startsWith(path)) {
      return true;
    }
    Boolean known = stillPaths.putIfAbsent(path, true);
    if (known != null) {
      return known;
    }
    // Either marks the entry itself and the folder that holds it.
    boolean moved =
        !path.endsWith("..")
            && isDuringTheCall(parent.toFile().lastModified())
            && isDuringTheCall(Stamp.changedMillisOfEntry(path));
    boolean still = !moved && leadsToTheSamePlace(parent);
    Optional<Path> target = Disk.linkTarget(path);
    if (still && target.isPresent()) {
      still = leadsToTheSamePlace(parent.resolve(target.get()));
    }
    stillPaths.put(path, still);
    return still;
  }

  /** A time in the future is a file server's clock, and says nothing. */
  private boolean isDuringTheCall(long millis) {
    return millis > startMillis && millis <= System.currentTimeMillis() + clockAhead;
  }
}
