package io.github.cudamaven.loader.nvidia;

import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.library.LibraryFile;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** NVIDIA's cuda-compat: a newer libcuda for an older kernel driver. */
final class CompatibilityPackage {
  final Version cuda;
  private final int branch;
  private final String note;

  private CompatibilityPackage(Version cuda, int branch, String note) {
    this.cuda = cuda;
    this.branch = branch;
    this.note = note;
  }

  /** Null if this libcuda is the kernel driver's own. */
  static @Nullable CompatibilityPackage find(File library, Driver kernel, boolean jetson)
      throws IOException {
    File real = library.getCanonicalFile();
    Version version = Version.find("\\.so\\.(\\d{3,4}(\\.\\d{1,4})+)$", real.getName());
    if (!jetson && (version == null || version.major() == kernel.version().major())) {
      return null;
    }
    String note = note(real);
    Version cuda = Version.find("(?i)\"CUDA version\":\\s*\"(\\d+\\.\\d+)", note);
    if (cuda == null) {
      // A Jetson's package has no version in its file names.
      cuda =
          version != null
              ? DriverTable.newestCuda(version.major())
              : Version.find("cuda-(\\d+\\.\\d+)/compat", real.getPath());
    }
    return cuda == null || (jetson && !cuda.isAfter(kernel.cuda()))
        ? null
        : new CompatibilityPackage(cuda, version == null ? 0 : version.major(), note);
  }

  /** Recent packages describe themselves, in JSON. */
  private static String note(File library) {
    try (LibraryFile file = LibraryFile.open(library)) {
      return file.section(".note.cuda.fwd_compatibility");
    } catch (IOException | UncheckedIOException unreadable) {
      return "";
    }
  }

  /** Why CUDA will not start with it, or null. */
  @Nullable
  String problem(Driver kernel, NvidiaSmi nvidiaSmi) {
    Matcher branches = Pattern.compile("(?i)\"driver\":\\s*\\[([^]]*)").matcher(note);
    Version driver = kernel.version();
    if (branch < driver.major()
        || (branches.find() && !branches.group(1).contains(Integer.toString(driver.major())))) {
      return "is for driver branch " + branch + ", and does not work with driver " + driver;
    }
    String names = nvidiaSmi.query("name");
    return names.contains("GeForce") || names.contains("TITAN")
        ? "belongs to a forward-compatibility package, which GeForce GPUs do not support"
        : null;
  }
}
