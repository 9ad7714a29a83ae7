package io.github.cudamaven.core.project;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What building gave.
 *
 * @param filesRead the headers and link inputs, as the tools reported them
 * @param libraryFolders where the libraries that these files need can be found
 */
public record BuildOutput(List<BuiltFile> files, Set<String> filesRead, List<Path> libraryFolders) {
  public static final BuildOutput NOTHING = new BuildOutput(List.of(), Set.of(), List.of());

  public BuildOutput plus(BuildOutput more) {
    Set<String> read = new TreeSet<>(filesRead);
    read.addAll(more.filesRead);
    return new BuildOutput(
        Stream.concat(files.stream(), more.files.stream()).toList(),
        read,
        Stream.concat(libraryFolders.stream(), more.libraryFolders.stream()).distinct().toList());
  }
}
