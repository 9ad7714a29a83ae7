package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.base.CudaException;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes a jar whose bytes depend on its entries and one time stamp, and not on the machine's time
 * zone.
 */
final class JarWriter implements Closeable {
  // On machine code, the default of 6 takes half as long again, to save one or two percent.
  private static final int LEVEL = 5;

  private final ZipOutputStream zip;
  private final LocalDateTime time;
  private final Set<String> written = new HashSet<>();

  JarWriter(Path file, Instant timestamp) throws IOException {
    zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
    zip.setLevel(LEVEL);
    time = LocalDateTime.ofInstant(timestamp, ZoneOffset.UTC);
  }

  void leaveUncompressed() {
    zip.setLevel(0);
  }

  /** Adds a file after its folders, and closes the stream. */
  void add(String name, InputStream content) throws IOException {
    try (content) {
      for (int slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
        if (!written.contains(name.substring(0, slash + 1))) {
          start(name.substring(0, slash + 1));
        }
      }
      start(name);
      content.transferTo(zip);
    }
  }

  void add(Map<String, byte[]> entries) throws IOException {
    for (Map.Entry<String, byte[]> entry : new TreeMap<>(entries).entrySet()) {
      add(entry.getKey(), new ByteArrayInputStream(entry.getValue()));
    }
  }

  private void start(String name) throws IOException {
    if (!written.add(name)) {
      throw new CudaException(
          "Two files would have the path "
              + name
              + " in one jar. Keep {name} and {file} in the templates, and {platform} and {variant}"
              + " too where variants share a jar.");
    }
    ZipEntry entry = new ZipEntry(name);
    entry.setTimeLocal(time);
    zip.putNextEntry(entry);
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
