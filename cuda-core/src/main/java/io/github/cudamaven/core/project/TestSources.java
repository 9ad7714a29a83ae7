package io.github.cudamaven.core.project;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.inputs.SourceLines;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Sorts the files in src/test/cuda. One with a main function is a test program, one with JNI
 * functions belongs to the test library, and any other is linked into both.
 */
public record TestSources(Library all) {
  // Catch2 and doctest write the main function themselves.
  private static final Pattern MAIN =
      Pattern.compile(
          "\\b(int|auto)\\s+(__cdecl\\s+)?w?main\\s*\\(|#define"
              + " (CATCH_CONFIG_MAIN|DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN)\\b");
  private static final Pattern JNI = Pattern.compile("\\b(JNIEXPORT|JNI_OnLoad|Java_\\w+)\\b");
  private static final Pattern LITERAL = Pattern.compile("\"(?:[^\"\\\\\\n]++|\\\\.)*+\"");

  public static boolean isProgram(Path file) {
    return has(file, MAIN);
  }

  /** The programs and the files that they share. */
  public List<Path> forPrograms(boolean cuda) {
    return all.compiledFiles(cuda).stream()
        .filter(file -> isProgram(file) || !has(file, JNI))
        .toList();
  }

  /** Empty if there are only programs and the files that they share. */
  Optional<Library> library() {
    List<Path> files = all.compiledFiles(true);
    List<Path> kept = files.stream().filter(file -> !isProgram(file) || has(file, JNI)).toList();
    if (kept.size() == files.size()) {
      return Optional.of(all);
    }
    return kept.stream().noneMatch(file -> has(file, JNI))
        ? Optional.empty()
        : Optional.of(
            new Library(
                all.name(),
                kept,
                all.flags().including(all.sourceFolders()),
                all.exports(),
                all.modes(),
                all.hostCompiler(),
                all.excludes()));
  }

  private static boolean has(Path file, Pattern wanted) {
    String code =
        SourceLines.read(file).lines().stream()
            .map(
                line ->
                    (line.directive().isEmpty() ? "" : "#" + line.directive() + " ")
                        + line.operand())
            .collect(joining("\n"));
    if (code.contains("\0")) {
      throw CudaException.of(
          "%s has zero bytes in it, as a file saved as UTF-16 does. Save it as UTF-8.", file);
    }
    return wanted.matcher(LITERAL.matcher(code).replaceAll("")).find();
  }
}
