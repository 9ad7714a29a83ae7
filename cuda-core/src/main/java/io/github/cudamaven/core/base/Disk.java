package io.github.cudamaven.core.base;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Observations.Question;
import io.github.cudamaven.loader.internal.Renames;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * File operations whose failures are unchecked, and whose results appear whole or not at all. Each
 * look at a file is one of the build's {@link Observations}.
 */
public final class Disk {
  private Disk() {}

  /** Fills a file. */
  @FunctionalInterface
  public interface Content {
    void writeTo(Path file) throws IOException;
  }

  /** Work that may fail on input or output. */
  @FunctionalInterface
  public interface Action<T> {
    T run() throws IOException;
  }

  public static <T> T unchecked(Action<T> action) {
    try {
      return action.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static boolean exists(Path path) {
    return !Observations.ask(Question.KIND, path).isEmpty();
  }

  public static boolean isFile(Path path) {
    return Observations.ask(Question.KIND, path).equals("file");
  }

  public static boolean isFolder(Path path) {
    return Observations.ask(Question.KIND, path).equals("folder");
  }

  public static boolean isExecutable(Path path) {
    Observations.reading(path);
    return Files.isExecutable(path);
  }

  /** Where a symbolic link points; empty for anything else. */
  public static Optional<Path> linkTarget(Path path) {
    return Observations.ask(Question.LINK, path).isEmpty()
        ? Optional.empty()
        : Optional.of(unchecked(() -> Files.readSymbolicLink(path)));
  }

  /** For a reader that takes a {@link File}. */
  public static File forReading(Path file) {
    Observations.reading(file);
    return file.toFile();
  }

  public static InputStream open(Path file) throws IOException {
    return new FileInputStream(forReading(file));
  }

  public static byte[] bytes(Path file) {
    try (InputStream input = open(file)) {
      return input.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String read(Path file) {
    return new String(bytes(file), UTF_8);
  }

  /** Whether a file of any size has one of these texts in it. */
  public static boolean holds(Path file, String... texts) {
    List<String> wanted =
        Arrays.stream(texts).map(text -> new String(text.getBytes(UTF_8), ISO_8859_1)).toList();
    int overlap = wanted.stream().mapToInt(String::length).max().orElse(0);
    try (InputStream input = open(file)) {
      String window = "";
      for (byte[] chunk = input.readNBytes(1 << 20);
          chunk.length > 0;
          chunk = input.readNBytes(1 << 20)) {
        window =
            window.substring(Math.max(0, window.length() - overlap))
                + new String(chunk, ISO_8859_1);
        if (wanted.stream().anyMatch(window::contains)) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static long size(Path file) {
    Observations.reading(file);
    return unchecked(() -> Files.size(file));
  }

  public static Path real(Path path) {
    Optional<Path> real = Observations.placeOf(path);
    Observations.note(Question.PLACE, path, real.map(Path::toString).orElse(""));
    return real.orElseGet(() -> path.toAbsolutePath().normalize());
  }

  /** The path that some text names from a folder; empty if no file can have such a name. */
  public static Optional<Path> named(Path folder, String text) {
    try {
      return Optional.of(folder.resolve(text));
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }

  public static Path parent(Path path) {
    return requireNonNull(path.toAbsolutePath().getParent());
  }

  public static String name(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** A path with forward slashes on every system. */
  public static String portable(Path path) {
    return path.toString().replace(File.separatorChar, '/');
  }

  public static Path folder(Path path) {
    return Files.isDirectory(path) ? path : unchecked(() -> Files.createDirectories(path));
  }

  public static Path write(Path file, String text) {
    return write(file, text.getBytes(UTF_8));
  }

  /** Leaves the file alone if it holds these bytes already. */
  public static Path write(Path file, byte[] bytes) {
    if (!isFile(file) || !Arrays.equals(bytes(file), bytes)) {
      replace(file, temporary -> Files.write(temporary, bytes));
    }
    return file;
  }

  public static void replace(Path file, Content content) {
    Path temporary =
        folder(parent(file))
            .resolve("." + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".part");
    try {
      try {
        content.writeTo(temporary);
        Renames.replace(temporary, file);
        Observations.wrote(file);
      } finally {
        Files.deleteIfExists(temporary);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + file + ": " + e, e);
    }
  }

  /** Whether a file's name is that of one which {@link #replace} did not finish. */
  public static boolean isPartial(String name) {
    return name.endsWith(".part") && name.matches("\\.[0-9a-f]+\\.part");
  }

  public static void delete(Path path) {
    if (exists(path) || linkTarget(path).isPresent()) {
      try (Stream<Path> tree = Files.walk(path)) {
        for (Path each : tree.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(each);
        }
        Observations.wrote(path);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** A folder's entries by name; none if it cannot be listed. */
  public static List<Path> children(Path folder) {
    return children(folder, name -> true);
  }

  public static List<Path> children(Path folder, Predicate<String> wanted) {
    String[] names = forReading(folder).list();
    return names == null
        ? List.of()
        : Arrays.stream(names).filter(wanted).sorted().map(folder::resolve).toList();
  }

  public static List<Path> files(Path root) {
    return files(root, folder -> true);
  }

  /**
   * The files under a folder in a fixed order, through links, entering only the folders accepted.
   */
  public static List<Path> files(Path root, Predicate<Path> enter) {
    Map<String, Path> found = new TreeMap<>();
    addFiles(root, each -> each.equals(root) || enter.test(each), new HashSet<>(), found);
    return List.copyOf(found.values());
  }

  /** {@code above} are the folders that lead here, into which a link must not lead back. */
  private static void addFiles(
      Path path, Predicate<Path> enter, Set<Path> above, Map<String, Path> found) {
    String kind = Observations.ask(Question.KIND, path);
    if (kind.equals("file")) {
      found.put(portable(path), path);
    } else if (kind.equals("folder") && enter.test(path)) {
      Set<Path> leadingHere = new HashSet<>(above);
      if (!leadingHere.add(real(path))) {
        return;
      }
      Observations.reading(path);
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
        for (Path entry : entries) {
          addFiles(entry, enter, leadingHere, found);
        }
      } catch (IOException e) {
        if (exists(path)) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }

  /** The file of this name in the first folder that has one. */
  public static Optional<Path> find(List<Path> folders, String name) {
    return folders.stream().map(folder -> folder.resolve(name)).filter(Disk::isFile).findFirst();
  }
}
