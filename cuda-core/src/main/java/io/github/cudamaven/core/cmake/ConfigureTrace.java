package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.inputs.FilesRead;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What a configure step did besides reading the project's CMake files, from CMake's own trace. A
 * command counts as harmless only if it is known to be.
 *
 * @param repeatedFor the first command whose answer may change with no known file; else empty
 * @param configuring what the configure step itself read
 * @param commands what custom commands read: under the name of their target, or "" for all
 * @param downloads whether FetchContent takes sources from a server
 * @param patches whether a program then changes them
 * @param course a hash of the project's commands with their arguments
 * @param courseToChecks the same up to the last check of a compiler; empty if it may not tell all
 *     that the checks were given
 */
record ConfigureTrace(
    String repeatedFor,
    FilesRead configuring,
    Map<String, FilesRead> commands,
    boolean downloads,
    boolean patches,
    String course,
    String courseToChecks) {
  /** Whatever the build writes among the sources is no input of the configure step. */
  FilesRead configuringAlone() {
    FilesRead read = configuring.plus(FilesRead.NOTHING);
    commands.values().forEach(each -> read.written().addAll(each.written()));
    return read;
  }

  /** What the custom commands read that may run when these targets are built. */
  FilesRead readBy(List<FileApi.CmakeTarget> targets) {
    FilesRead read = FilesRead.empty();
    // The folders of sub-builds are named while configuring.
    read.searched().addAll(configuring.searched());
    return Stream.concat(Stream.of(""), targets.stream().map(FileApi.CmakeTarget::name))
        .map(commands::get)
        .filter(Objects::nonNull)
        .reduce(read, FilesRead::plus);
  }
}
