package io.github.cudamaven.core.inputs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.cudamaven.core.base.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Lists a project's native sources, without what editors, version control and builds leave among
 * them.
 */
public final class SourceTree {
  private static final Pattern NOT_NATIVE =
      Pattern.compile(
          "(?i)[.#].*|.*~|Thumbs\\.db|pom\\.xml|compile_commands\\.json|CMakeUserPresets\\.json|.*\\.(java|kt|scala|class|jar|md|log|iml|orig|rej|bak|swp|o|obj|a|lib|dll|exp|pdb|ilk|dylib|so(\\.\\d+)*)");

  private SourceTree() {}

  public static List<Path> sources(Path folder) {
    return files(folder).stream()
        .filter(file -> !NOT_NATIVE.matcher(Disk.name(file)).matches())
        .toList();
  }

  /** Every file that a compiler or linker might look for there. */
  public static List<Path> files(Path folder) {
    return Disk.files(folder, SourceTree::holdsSources);
  }

  private static boolean holdsSources(Path folder) {
    String name = Disk.name(folder);
    boolean mavenOutput = name.equals("target") && Files.exists(folder.resolveSibling("pom.xml"));
    return !name.startsWith(".") && !mavenOutput && !Files.exists(folder.resolve("CMakeCache.txt"));
  }

  /** The bytes with Unix line endings and no byte order mark. */
  public static byte[] normalized(Path file) {
    String text = new String(Disk.bytes(file), ISO_8859_1).replace("\r\n", "\n");
    return (text.startsWith("\u00ef\u00bb\u00bf") ? text.substring(3) : text).getBytes(ISO_8859_1);
  }
}
