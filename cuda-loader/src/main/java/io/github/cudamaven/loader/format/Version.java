package io.github.cudamaven.loader.format;

import io.github.cudamaven.loader.internal.Nullable;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A dotted number such as 12.9.86, compared part by part. */
public final class Version implements Comparable<Version> {
  private final String text;
  private final int[] parts;

  private Version(String text, int... parts) {
    this.text = text;
    this.parts = parts;
  }

  public static Version of(int major, int minor) {
    return new Version(major + "." + minor, major, minor);
  }

  /** Throws NumberFormatException for anything but numbers and dots. */
  public static Version parse(String text) {
    String[] words = text.trim().split("\\.", -1);
    int[] parts = new int[words.length];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = Integer.parseUnsignedInt(words[i]);
    }
    return new Version(text.trim(), parts);
  }

  /** What the first group of a regular expression finds in a text; null if it finds nothing. */
  public static @Nullable Version find(String regex, String text) {
    Matcher matcher = Pattern.compile(regex).matcher(text);
    return matcher.find() ? parse(matcher.group(1)) : null;
  }

  public int major() {
    return part(0);
  }

  public int minor() {
    return part(1);
  }

  /** Major and minor alone: what two binaries of one release must agree on. */
  public Version release() {
    return of(major(), minor());
  }

  /** Whether this agrees with every part that the prefix has: 12.9.86 starts with 12. */
  public boolean startsWith(Version prefix) {
    return Arrays.equals(Arrays.copyOf(parts, prefix.parts.length), prefix.parts);
  }

  public boolean isAfter(Version other) {
    return compareTo(other) > 0;
  }

  private int part(int index) {
    return index < parts.length ? parts[index] : 0;
  }

  @Override
  public int compareTo(Version other) {
    for (int i = 0; i < Math.max(parts.length, other.parts.length); i++) {
      if (part(i) != other.part(i)) {
        return Integer.compare(part(i), other.part(i));
      }
    }
    return 0;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Version && compareTo((Version) other) == 0;
  }

  @Override
  public int hashCode() {
    return major() * 31 + minor();
  }

  @Override
  public String toString() {
    return text;
  }
}
