package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.base.Disk;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Takes the files of a jar in their order, to write them or to compare them. */
interface JarEntries {
  /** Closes the stream. The entry has a checksum only if it is from another jar. */
  void add(ZipEntry entry, InputStream content) throws IOException;

  default void add(String name, Path file) throws IOException {
    // An interrupt ends a read from a channel.
    FileChannel channel = FileChannel.open(Disk.forReading(file).toPath());
    add(new ZipEntry(name), Channels.newInputStream(channel));
  }

  default void add(String name, byte[] bytes) throws IOException {
    add(new ZipEntry(name), new ByteArrayInputStream(bytes));
  }

  default void addSorted(Map<String, byte[]> files) throws IOException {
    for (Map.Entry<String, byte[]> file : new TreeMap<>(files).entrySet()) {
      add(file.getKey(), file.getValue());
    }
  }

  default void addAllBut(Path jar, Predicate<String> leftOut) throws IOException {
    try (ZipFile zip = new ZipFile(Disk.forReading(jar))) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (!entry.isDirectory() && !leftOut.test(entry.getName())) {
          add(entry, zip.getInputStream(entry));
        }
      }
    }
  }
}
