package io.github.cudamaven.core.engine;

import java.io.File;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.stream.Stream;

/** Reads the lists of files that compilers and linkers say they used. */
public final class Depfile {
  private Depfile() {}

  /** Whether some text, which on Windows may not even be a valid path, names a file. */
  public static boolean isFile(Path folder, String text) {
    return (new File(text).isAbsolute() ? new File(text) : new File(folder.toFile(), text))
        .isFile();
  }

  /**
   * Make syntax. A backslash escapes only a space, a hash or a line break, so Windows paths stay
   * whole.
   */
  public static List<String> make(String text) {
    Set<String> files = new LinkedHashSet<>();
    String joined = text.replace("\\\r\n", " ").replace("\\\n", " ").replace("\\ ", "\0");
    for (String rule : joined.lines().toList()) {
      int colon = rule.indexOf(": ");
      for (StringTokenizer words = new StringTokenizer(colon < 0 ? "" : rule.substring(colon + 1));
          words.hasMoreTokens(); ) {
        files.add(words.nextToken().replace('\0', ' ').replace("\\#", "#").replace("$$", "$"));
      }
    }
    return List.copyOf(files);
  }

  /**
   * What ld prints for --trace: a path, "-lm (path)", "(archive)member" or "archive(member)" on
   * each line.
   */
  public static List<String> linkTrace(String output, Path folder) {
    return output
        .lines()
        .filter(line -> !line.contains(": "))
        .flatMap(
            line ->
                Stream.of(
                    line,
                    line.replaceFirst("^(?:-l\\S+ )?\\((.*)\\).*", "$1"),
                    line.replaceFirst("\\([^()]*\\)$", "")))
        .distinct()
        .filter(file -> isFile(folder, file))
        .toList();
  }
}
