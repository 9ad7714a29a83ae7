package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.internal.Streams;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.math.BigInteger;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import java.util.zip.ZipException;

/**
 * Puts libraries on disk once, in a folder named by their content, and checks them on every use.
 */
final class Extraction {
  // Shared by every copy of this class in the JVM, which may hold a file's lock only once.
  private static final Object JVM_LOCK = "io.github.cudamaven.loader.Extraction".intern();
  private static final int BUILDS_KEPT = 8;
  private static final long IN_USE_MILLIS = TimeUnit.HOURS.toMillis(1);

  private final Resources resources;
  private final NativesManifest manifest;

  Extraction(Resources resources, NativesManifest manifest) {
    this.resources = resources;
    this.manifest = manifest;
  }

  /**
   * Returns the folder that holds the files. A JVM loads a file for one class loader only, so each
   * further loader takes the next slot.
   */
  Path extract(List<NativeFile> files, int slot) throws IOException {
    StringBuilder problems = new StringBuilder();
    for (String candidate : CacheFolders.candidates()) {
      try {
        return extract(CacheFolders.open(candidate).resolve(manifest.artifactId()), files, slot);
      } catch (IOException | InvalidPathException e) {
        problems.append("\n  ").append(candidate).append(": ").append(e);
      }
    }
    throw new IOException(
        "there is no safe place to extract it to:"
            + problems
            + "\nSet -D"
            + CacheFolders.PROPERTY
            + " to a folder that only you can write to, with free space, on a file system without"
            + " noexec");
  }

  private Path extract(Path project, List<NativeFile> files, int slot) throws IOException {
    Path build = project.resolve(contentName());
    Path folder = build.resolve(Integer.toString(slot));
    CacheFolders.create(folder);
    build.toFile().setLastModified(System.currentTimeMillis());
    for (NativeFile file : files) {
      Path target = folder.resolve(file.fileName());
      if (!isIntact(target, file)) {
        synchronized (JVM_LOCK) {
          try (RandomAccessFile lock =
              new RandomAccessFile(project.resolve("lock").toFile(), "rw")) {
            lock.getChannel().lock();
            if (!isIntact(target, file)) {
              prune(project);
              write(file, target);
            }
          }
        }
      }
      // A copied cache may have lost the bit; on a noexec mount, setting it does not help.
      if (!Files.isExecutable(target)
          && !(target.toFile().setExecutable(true) && Files.isExecutable(target))) {
        throw new IOException("files there cannot be executed (noexec)");
      }
    }
    return folder;
  }

  private String contentName() {
    long sum = 0;
    for (NativeFile file : manifest.files()) {
      sum += Long.parseUnsignedLong(file.sha256().substring(0, 16), 16);
    }
    return Long.toHexString(sum);
  }

  /**
   * Only this user can write here, so a CRC, which is far quicker to start than SHA-256, finds
   * damage.
   */
  private static boolean isIntact(Path target, NativeFile file) throws IOException {
    if (target.toFile().length() != file.size()
        || Files.isSymbolicLink(target)
        || !target.toFile().canRead()) {
      return false;
    }
    CRC32 crc = new CRC32();
    byte[] buffer = new byte[1 << 16];
    try (InputStream input = new FileInputStream(target.toFile())) {
      for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
        crc.update(buffer, 0, count);
      }
    }
    return crc.getValue() == file.crc32();
  }

  private void write(NativeFile file, Path target) throws IOException {
    // One name, used under the lock: what a killed JVM leaves is overwritten by the next.
    Path partial = target.resolveSibling(target.getFileName() + ".part");
    try {
      for (URL url : resources.all(file.path())) {
        boolean right;
        try (OutputStream output = Files.newOutputStream(partial)) {
          right = copyChecked(url, file, output);
        }
        if (right) {

          Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
          return;
        }
      }
      throw damaged(file);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /** Reads a file into memory instead. */
  byte[] read(NativeFile file) throws IOException {
    for (URL url : resources.all(file.path())) {
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      if (copyChecked(url, file, output)) {
        return output.toByteArray();
      }
    }
    throw damaged(file);
  }

  private UnsatisfiedLinkError damaged(NativeFile file) {
    return new UnsatisfiedLinkError(
        file.path()
            + " is missing from the "
            + manifest.classifier()
            + " jar, or does not have the hash in its manifest. Download or build the jar again,"
            + " and keep resource filtering away from it.");
  }

  private static boolean copyChecked(URL url, NativeFile file, OutputStream output)
      throws IOException {
    try (DigestInputStream input =
        new DigestInputStream(url.openStream(), MessageDigest.getInstance("SHA-256"))) {
      Streams.copy(input, output);
      return new BigInteger(1, input.getMessageDigest().digest())
          .equals(new BigInteger(file.sha256(), 16));
    } catch (ZipException damagedJar) {
      return false;
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Removes the least recently used builds of a project. One that Windows holds open stays. */
  private static void prune(Path project) {
    TreeMap<String, File> byAge = new TreeMap<>();
    for (File build : children(project.toFile())) {
      if (build.isDirectory()) {
        byAge.put(Long.toString(Long.MAX_VALUE - build.lastModified()) + build.getName(), build);
      }
    }
    int rank = 0;
    for (File build : byAge.values()) {
      if (++rank > BUILDS_KEPT
          && build.lastModified() < System.currentTimeMillis() - IN_USE_MILLIS) {
        delete(build);
      }
    }
  }

  private static void delete(File file) {
    if (!Files.isSymbolicLink(file.toPath())) {
      for (File child : children(file)) {
        delete(child);
      }
    }
    file.delete();
  }

  static File[] children(File folder) {
    File[] children = folder.listFiles();
    return children == null ? new File[0] : children;
  }
}
