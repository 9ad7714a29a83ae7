package io.github.cudamaven.core.direct;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.toolkit.HostCompiler;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/**
 * Writes arguments to a file that a compiler reads as @file, past any shell and any limit on
 * length.
 */
final class ResponseFile {
  private ResponseFile() {}

  static Path write(Path file, List<String> arguments, HostCompiler compiler) {
    if (!compiler.isMsvc()) {
      return Disk.write(
          file,
          arguments.stream()
              .map(argument -> "\"" + argument.replaceAll("[\\\\\"]", "\\\\$0") + "\"\n")
              .collect(joining()));
    }
    // For MSVC, backslashes are special only before a quote, and text beyond ASCII needs a byte
    // order mark.
    String text =
        arguments.stream()
            .map(
                argument ->
                    "\""
                        + argument
                            .replaceAll("(\\\\*)\"", "$1$1\\\\\"")
                            .replaceAll("(\\\\+)$", "$1$1")
                        + "\"")
            .collect(joining(" "));
    return Disk.write(file, ("\ufeff" + text).getBytes(StandardCharsets.UTF_16LE));
  }
}
