package io.github.cudamaven.core.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.zip.CRC32;

/** SHA-256, as hexadecimal text. */
public final class Hashes {
  private Hashes() {}

  public static MessageDigest digest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String hex(MessageDigest digest) {
    return HexFormat.of().formatHex(digest.digest());
  }

  public static String of(byte[] bytes) {
    return HexFormat.of().formatHex(digest().digest(bytes));
  }

  public static String of(Collection<String> parts) {
    return of(String.join("\0", parts).getBytes(UTF_8));
  }

  public static String of(Path file) {
    try (DigestInputStream input = new DigestInputStream(Files.newInputStream(file), digest())) {
      input.transferTo(OutputStream.nullOutputStream());
      return hex(input.getMessageDigest());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The checksum that a jar keeps of each entry. */
  public static long crc32(Disk.Action<InputStream> content) {
    try (InputStream input = content.run()) {
      CRC32 crc = new CRC32();
      byte[] buffer = new byte[1 << 16];
      for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
        crc.update(buffer, 0, count);
      }
      return crc.getValue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
