package io.github.cudamaven.core.project;

import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.OptionWords;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What building gave.
 *
 * @param read the sources, headers and link inputs, as the tools reported them
 * @param libraryFolders where the libraries that these files need can be found
 * @param cpuOption an option such as -march=native, if a compile had one
 */
public record BuildOutput(
    List<BuiltFile> files, FilesRead read, List<Path> libraryFolders, @Nullable String cpuOption) {
  public BuildOutput(List<BuiltFile> files, FilesRead read, List<Path> libraryFolders) {
    this(files, read, libraryFolders, null);
  }

  /** The same, having been compiled with these options. */
  public BuildOutput compiledWith(OptionWords options) {
    String found = options.find("-m(arch|cpu)=native.*").orElse(cpuOption);
    return new BuildOutput(files, read, libraryFolders, found);
  }

  public BuildOutput plus(BuildOutput more) {
    return new BuildOutput(
        Stream.concat(files.stream(), more.files.stream()).toList(),
        read.plus(more.read),
        Stream.concat(libraryFolders.stream(), more.libraryFolders.stream()).distinct().toList(),
        cpuOption == null ? more.cpuOption : cpuOption);
  }
}
