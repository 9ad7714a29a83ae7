package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.inputs.SourceTree;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Where a module's native code comes from. The source digest and the rebuild checks read this. */
public record NativeInputs(Project project, Sources sources) {
  /** The source folders, and the include folders that are part of the checkout. */
  public List<Path> roots() {
    Set<Path> roots = new LinkedHashSet<>(List.of(sources.kernelFolder()));
    sources.libraries().forEach(library -> roots.addAll(library.sourceFolders()));
    if (sources.cmake() != null) {
      roots.add(sources.cmake().sourceFolder());
    }
    sources.includeFolders().stream().filter(project.folders()::owns).forEach(roots::add);
    return List.copyOf(roots);
  }

  /** The files in those folders, by names that are the same in every checkout. */
  public SortedMap<String, Path> files() {
    Path build = project.folders().build();
    SortedMap<String, Path> files = new TreeMap<>();
    for (Path root : roots()) {
      for (Path file : SourceTree.sources(root)) {
        // Generated sources count; the rest of the build folder does not.
        if (root.startsWith(build) || !file.startsWith(build)) {
          Path name =
              file.startsWith(project.basedir())
                  ? project.basedir().relativize(file)
                  : Path.of(Disk.name(root)).resolve(root.relativize(file));
          files.put(Disk.portable(name), file);
        }
      }
    }
    return files;
  }
}
