package io.github.cudamaven.loader.format;

import io.github.cudamaven.loader.internal.Nullable;
import java.util.Locale;

/** An operating system and machine type that CUDA runs on. */
public enum Platform {
  LINUX_X86_64("linux-x86_64"),
  LINUX_AARCH64("linux-aarch64"),
  WINDOWS_X86_64("windows-x86_64");

  private final String label;

  Platform(String label) {
    this.label = label;
  }

  /** Reads a name in any usual spelling, such as linux-amd64 or Linux_arm64; null if unknown. */
  public static @Nullable Platform find(String text) {
    String name = text.trim().toLowerCase(Locale.ROOT).replace('_', '-');
    boolean intel =
        name.endsWith("-x86-64")
            || name.endsWith("-amd64")
            || name.endsWith("-x64")
            || name.equals("linux-64")
            || name.equals("win-64");
    if (name.startsWith("linux") && (name.endsWith("-aarch64") || name.endsWith("-arm64"))) {
      return LINUX_AARCH64;
    }
    if (intel && name.startsWith("linux")) {
      return LINUX_X86_64;
    }
    return intel && name.startsWith("win") ? WINDOWS_X86_64 : null;
  }

  /** This JVM's system and machine type, as {@link #find} reads them. */
  public static String hostName() {
    return System.getProperty("os.name") + "-" + System.getProperty("os.arch");
  }

  public boolean isWindows() {
    return this == WINDOWS_X86_64;
  }

  @Override
  public String toString() {
    return label;
  }
}
