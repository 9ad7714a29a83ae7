package io.github.cudamaven.loader.format;

import io.github.cudamaven.loader.internal.Nullable;
import java.util.ArrayList;
import java.util.List;

/** One file of a natives jar, as its manifest describes it. */
public final class NativeFile {
  /** What a file is for. */
  public enum Kind {
    LIBRARY,
    DEPENDENCY,
    KERNEL
  }

  private final Fields fields;
  private final String prefix;

  NativeFile(Fields fields, int index) {
    this.fields = fields;
    this.prefix = prefix(index);
  }

  public static String prefix(int index) {
    return "file." + index + ".";
  }

  public Kind kind() {
    String kind = fields.get(prefix + "kind");
    return kind.equals("library")
        ? Kind.LIBRARY
        : kind.equals("kernel") ? Kind.KERNEL : Kind.DEPENDENCY;
  }

  /** The name that the loader is asked for. */
  public String name() {
    return fields.get(prefix + "name");
  }

  /** The entry in the jar. */
  public String path() {
    return fields.get(prefix + "path");
  }

  /** The name on disk, by which other libraries need it. */
  public String fileName() {
    return plain(fields.get(prefix + "fileName"));
  }

  public String sha256() {
    return plain(fields.get(prefix + "sha256"));
  }

  public long crc32() {
    return Long.parseLong(fields.get(prefix + "crc32"), 16);
  }

  public long size() {
    return Long.parseLong(fields.get(prefix + "size"));
  }

  public List<String> needs() {
    return fields.list(prefix + "needs");
  }

  public @Nullable Version glibc() {
    return fields.version(prefix + "glibc");
  }

  public List<Architecture> architectures() {
    List<Architecture> result = new ArrayList<>();
    for (String name : fields.list(prefix + "architectures")) {
      result.add(Architecture.parse(name));
    }
    return result;
  }

  /** These values become parts of a path on disk. */
  static String plain(String name) {
    if (name.contains("/") || name.contains("\\") || name.contains(":") || name.startsWith(".")) {
      throw new IllegalArgumentException(name + " is not a plain file name");
    }
    return name;
  }
}
