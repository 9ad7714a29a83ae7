package io.github.cudamaven.core.project;

import io.github.cudamaven.core.inputs.FilesRead;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What building gave.
 *
 * @param read the sources, headers and link inputs, as the tools reported them
 * @param libraryFolders where the libraries that these files need can be found
 */
public record BuildOutput(List<BuiltFile> files, FilesRead read, List<Path> libraryFolders) {
  public BuildOutput plus(BuildOutput more) {
    return new BuildOutput(
        Stream.concat(files.stream(), more.files.stream()).toList(),
        read.plus(more.read),
        Stream.concat(libraryFolders.stream(), more.libraryFolders.stream()).distinct().toList());
  }
}
