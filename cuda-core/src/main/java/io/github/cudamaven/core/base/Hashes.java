package io.github.cudamaven.core.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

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
    try (DigestInputStream input = new DigestInputStream(Disk.open(file), digest())) {
      input.transferTo(OutputStream.nullOutputStream());
      return hex(input.getMessageDigest());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Of records and collections, at any depth. It has every part of a record, as toString does,
   * which is slow to link in a new JVM.
   */
  public static String ofValue(Object value) {
    List<String> parts = new ArrayList<>();
    flatten(value, parts);
    return of(parts);
  }

  private static void flatten(@Nullable Object value, List<String> parts) {
    if (value instanceof Configuration configuration) {
      flatten(configuration.values(), parts);
    } else if (value instanceof Map<?, ?> map) {
      flatten(List.of(new ArrayList<>(map.keySet()), new ArrayList<>(map.values())), parts);
    } else if (value instanceof Set<?> set) {
      parts.add(new TreeSet<>(set).toString());
    } else if (value instanceof List<?> list) {
      parts.add("[" + list.size());
      for (Object item : list) {
        flatten(item, parts);
      }
    } else if (value instanceof Record) {
      for (RecordComponent part : value.getClass().getRecordComponents()) {
        flatten(valueOf(part.getAccessor(), value), parts);
      }
    } else {
      parts.add(value == null ? "" : value.getClass().getName() + "=" + value);
    }
  }

  private static @Nullable Object valueOf(Method accessor, Object record) {
    try {
      accessor.setAccessible(true);
      return accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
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
