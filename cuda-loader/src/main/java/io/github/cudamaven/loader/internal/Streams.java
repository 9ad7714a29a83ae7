package io.github.cudamaven.loader.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.CRC32;

/** What InputStream lacks in Java 8. */
public final class Streams {
  private Streams() {}

  public static void copy(InputStream input, OutputStream output) throws IOException {
    byte[] buffer = new byte[1 << 16];
    for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
      output.write(buffer, 0, count);
    }
  }

  public static long crc32(File file) throws IOException {
    CRC32 crc = new CRC32();
    byte[] buffer = new byte[1 << 16];
    try (InputStream input = new FileInputStream(file)) {
      for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
        crc.update(buffer, 0, count);
      }
    }
    return crc.getValue();
  }

  /** Reads and closes the stream. */
  public static byte[] readAll(InputStream stream) throws IOException {
    try (InputStream input = stream) {
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      copy(input, output);
      return output.toByteArray();
    }
  }

  /** Reads and closes the stream. */
  public static String text(InputStream stream) throws IOException {
    return new String(readAll(stream), UTF_8);
  }

  public static String text(File file) throws IOException {
    return text(new FileInputStream(file));
  }
}
