package io.github.cudamaven.core.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/**
 * Unpacks archives into one folder, each without its top folder. No entry is written outside it,
 * and no link leads out of it.
 */
public final class Unpacker {
  private final Path root;
  private final String name;
  private final Predicate<String> wanted;

  private Unpacker(Path root, String name, Predicate<String> wanted) {
    this.root = Disk.real(Disk.folder(root));
    this.name = name;
    this.wanted = wanted;
  }

  /** {@code wanted} is asked for each path below the top folder. */
  public static void unpack(Path archive, Path root, Predicate<String> wanted) {
    Unpacker unpacker = new Unpacker(root, Disk.name(archive), wanted);
    try {
      if (Disk.name(archive).endsWith(".zip")) {
        unpacker.zip(archive);
      } else {
        unpacker.tar(archive);
      }
    } catch (IOException e) {
      String failure = "Cannot unpack " + Disk.name(archive) + " into " + root + ": " + e;
      throw new CudaException(
          failure + ". Check the free space there, and where the archive came from.", e);
    }
  }

  private void zip(Path archive) throws IOException {
    try (ZipFile zip = new ZipFile(Disk.forReading(archive))) {
      for (ZipEntry entry : zip.stream().toList()) {
        Path file = entry.isDirectory() ? null : place(entry.getName());
        if (file != null) {
          Files.copy(zip.getInputStream(entry), file);
        }
      }
    }
  }

  private void tar(Path archive) throws IOException {
    try (InputStream input = new BufferedInputStream(Disk.open(archive), 1 << 16);
        TarArchiveInputStream tar =
            new TarArchiveInputStream(new XZInputStream(input), UTF_8.name())) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        Path file = entry.isDirectory() ? null : place(entry.getName());
        if (file == null) {
          continue;
        }
        if (entry.isSymbolicLink()) {
          Files.createSymbolicLink(file, linkTarget(file, entry));
        } else if (entry.isLink()) {
          Path original = root.resolve(belowTop(entry.getLinkName()));
          Files.copy(Disk.forReading(original).toPath(), file, StandardCopyOption.COPY_ATTRIBUTES);
        } else {
          Files.copy(tar, file);
          file.toFile().setExecutable((entry.getMode() & 0100) != 0, false);
        }
      }
    }
  }

  /** Makes room for an entry. Null if it is not wanted. */
  private @Nullable Path place(String entry) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
    String path = belowTop(entry);
    if (path.isEmpty() || !wanted.test(path)) {
      return null;
    }
    // Each archive has a LICENSE of its own.
    Path file = root.resolve(path.equals("LICENSE") ? "licenses/" + name + ".txt" : path);
    if (Disk.isFolder(file)) {
      throw refused(entry, "would replace a folder");
    }
    file = Disk.real(Disk.folder(Disk.parent(file))).resolve(Disk.name(file));
    Files.deleteIfExists(file);
    return file;
  }

  private String belowTop(String entry) {
    List<String> parts =
        Arrays.stream(entry.split("[/\\\\]")).filter(part -> !part.matches("\\.?")).toList();
    if (entry.matches("(?s)[/\\\\].*|.*:.*")
        || parts.stream().anyMatch(part -> part.matches("\\.[. ]+"))) {
      throw refused(entry, "leaves the folder");
    }
    return parts.stream().skip(1).collect(joining("/"));
  }

  /** After another link, ".." could lead anywhere, so it may stand only at the start. */
  private Path linkTarget(Path link, TarArchiveEntry entry) {
    Path target = Path.of(entry.getLinkName());
    if (target.getRoot() != null
        || Disk.portable(target).replaceFirst("^(\\.\\.?(/|$))+", "").matches("(?s).*/\\.\\.(/.*)?")
        || Disk.parent(link).getNameCount() - climbs(target) < root.getNameCount()) {
      throw refused(entry.getName(), "is a link to " + target + ", which leaves the folder");
    }
    return target;
  }

  private static int climbs(Path target) {
    return Collections.frequency(List.of(Disk.portable(target).split("/")), "..");
  }

  private CudaException refused(String entry, String why) {
    return CudaException.of(
        "%s is refused, as its entry %s %s. Check %s.", name, entry, why, Option.ARCHIVE_URL);
  }
}
