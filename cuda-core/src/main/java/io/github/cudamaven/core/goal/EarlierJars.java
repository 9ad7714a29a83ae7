package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;

/** The natives jars of a run's earlier executions, which a later one must not replace. */
final class EarlierJars {
  private final Map<Path, String> checksums = new LinkedHashMap<>();

  EarlierJars(List<Path> jars) {
    for (Path jar : jars) {
      checksums.put(jar, checksums(jar));
    }
  }

  List<Path> paths() {
    return List.copyOf(checksums.keySet());
  }

  void checkUnchanged() {
    for (Path jar : paths()) {
      if (!checksums(jar).equals(checksums.get(jar))) {
        throw CudaException.of(
            "Two executions of the build goal make different jars named %s. Give each another CUDA"
                + " major or platform, and put several libraries in one %s.",
            Disk.name(jar), Option.LIBRARIES);
      }
    }
  }

  /** They stand in the jar's directory, so a large library is not read. */
  private static String checksums(Path jar) {
    try (ZipFile zip = new ZipFile(Disk.forReading(jar))) {
      return zip.stream().map(entry -> entry.getName() + entry.getCrc()).toList().toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
