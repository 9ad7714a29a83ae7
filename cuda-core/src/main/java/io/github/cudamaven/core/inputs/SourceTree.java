package io.github.cudamaven.core.inputs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.MessageDigest;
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

  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
  private static final int CHUNK = 1 << 16;
  private static final int START = 8000;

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
    return !Disk.name(folder).startsWith(".") && !isBuildFolder(folder);
  }

  static boolean isBuildFolder(Path folder) {
    return (folder.endsWith("target") && Disk.exists(folder.resolveSibling("pom.xml")))
        || Disk.exists(folder.resolve("CMakeCache.txt"));
  }

  /** The hash of {@link #normalized}, for a file of any size. */
  public static String normalizedHash(Path file) {
    return hash(file, false);
  }

  /**
   * The same in every checkout: git changes the line endings of a file with no zero byte near its
   * start.
   */
  public static String portableHash(Path file) {
    return hash(file, true);
  }

  private static String hash(Path file, boolean binaryAsItIs) {
    MessageDigest digest = Hashes.digest();
    try (InputStream input = Disk.open(file)) {
      String text = new String(input.readNBytes(START), ISO_8859_1);
      if (binaryAsItIs && text.contains("\0")) {
        return Hashes.of(file);
      }
      boolean more = text.length() == START;
      text = text.startsWith(BYTE_ORDER_MARK) ? text.substring(3) : text;
      while (more) {
        // A line ending may lie across two chunks.
        String held = text.endsWith("\r") ? "\r" : "";
        digest.update(
            text.substring(0, text.length() - held.length())
                .replace("\r\n", "\n")
                .getBytes(ISO_8859_1));
        byte[] chunk = input.readNBytes(CHUNK);
        more = chunk.length == CHUNK;
        text = held + new String(chunk, ISO_8859_1);
      }
      digest.update(text.replace("\r\n", "\n").getBytes(ISO_8859_1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Hashes.hex(digest);
  }

  /** The bytes with Unix line endings and no byte order mark. */
  public static byte[] normalized(Path file) {
    String text = new String(Disk.bytes(file), ISO_8859_1).replace("\r\n", "\n");
    return (text.startsWith(BYTE_ORDER_MARK) ? text.substring(3) : text).getBytes(ISO_8859_1);
  }
}
