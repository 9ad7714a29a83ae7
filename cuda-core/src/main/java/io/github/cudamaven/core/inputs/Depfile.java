package io.github.cudamaven.core.inputs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the lists of files that compilers, assemblers and linkers say they used. */
public final class Depfile {
  // What these tools list besides their inputs: temporary files, and the source's bare name.
  private static final Pattern NO_INPUT =
      Pattern.compile(".*\\.(s|o|ii?|res|c|cc|cpp|cxx|cu|gpu)|<.*>");
  private static final String THIN_ARCHIVE = "!<thin>\n";
  private static final int ARCHIVE_HEADER = 60;

  private Depfile() {}

  /** Whether some text, which on Windows may not even be a valid path, names a file. */
  public static boolean isFile(Path folder, String text) {
    return Disk.named(folder, text).filter(Disk::isFile).isPresent();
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
        files.add(unescape(words.nextToken().replace('\0', ' ')));
      }
    }
    return List.copyOf(files);
  }

  /** The rule that {@link #make} reads. */
  public static String write(String target, List<String> files) {
    StringBuilder rule = new StringBuilder(escape(target)).append(':');
    files.forEach(file -> rule.append(" \\\n ").append(escape(file)));
    return rule.append('\n').toString();
  }

  private static String escape(String file) {
    return file.replace(" ", "\\ ").replace("#", "\\#").replace("$", "$$");
  }

  private static String unescape(String file) {
    return file.replace("\\#", "#").replace("$$", "$");
  }

  /** What the assembler writes for --MD: the files behind .incbin and .include. */
  public static List<String> assembler(String text, Path folder) {
    return make(text).stream().filter(file -> isInput(folder, file)).toList();
  }

  /**
   * What a linker writes for --dependency-file. GNU ld has one file a line, and escapes nothing.
   */
  public static List<String> linker(String text, Path folder) {
    // mold puts them all on the first line.
    if (!text.lines().findFirst().orElse("").endsWith(": \\")) {
      return make(text).stream().filter(file -> isInput(folder, file)).toList();
    }
    return text.lines()
        .skip(1)
        .takeWhile(line -> !line.isBlank())
        .map(line -> line.replaceFirst(" \\\\$", "").strip())
        .map(file -> isFile(folder, file) ? file : unescape(file.replace("\\ ", " ")))
        .filter(file -> isInput(folder, file))
        .distinct()
        .toList();
  }

  private static boolean isInput(Path folder, String file) {
    return isFile(folder, file) || !NO_INPUT.matcher(file).matches();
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

  /**
   * These files, and the objects that thin archives among them point at, which linkers do not list.
   */
  public static Set<String> withThinMembers(Collection<String> files, Path folder) {
    Set<String> all = new LinkedHashSet<>(files);
    for (String file : files) {
      if (file.endsWith(".a") && isFile(folder, file)) {
        for (String member : Disk.unchecked(() -> thinMembers(folder.resolve(file)))) {
          all.add(Path.of(file).resolveSibling(member).toString());
        }
      }
    }
    return all;
  }

  /** A thin archive holds a symbol table, and then a table of its members' paths, named "//". */
  private static List<String> thinMembers(Path archive) throws IOException {
    try (InputStream input = Disk.open(archive)) {
      boolean table =
          new String(input.readNBytes(THIN_ARCHIVE.length()), UTF_8).equals(THIN_ARCHIVE);
      while (table) {
        String header = new String(input.readNBytes(ARCHIVE_HEADER), ISO_8859_1);
        table = header.matches("(?s)/[ /S].{46}\\d{1,9} *`\n");
        int size = table ? Integer.parseInt(header.substring(48, 58).strip()) : 0;
        if (header.startsWith("//")) {
          return List.of(new String(input.readNBytes(size), UTF_8).split("/\n+"));
        }
        input.skip(size + size % 2);
      }
      return List.of();
    }
  }
}
