package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Stamp;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Keeps a set of generated files in a classes folder that others write to as well, removing those
 * of earlier builds.
 */
final class GeneratedFiles {
  // Nothing else says which files are ours, so every version must read this as it stands.
  private record Placed(Map<String, String> stamps) {}

  private final Path folder;
  private final Path stateFile;
  private final Map<String, String> before;
  private final Map<String, String> now = new TreeMap<>();

  GeneratedFiles(Path folder, Path stateFile) {
    this.folder = folder;
    this.stateFile = stateFile;
    before =
        Json.recallFromAnyVersion(stateFile, Placed.class).map(Placed::stamps).orElse(Map.of());
  }

  void put(String name, byte[] bytes) {
    Disk.write(folder.resolve(name), bytes);
    now.put(name, "");
  }

  /**
   * Unpacks one of our natives jars, unless one of its paths is taken, which is then returned.
   * Files that are as this left them are not written again.
   */
  Optional<String> unpack(Path jar) {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      Optional<String> taken =
          zip.stream().map(ZipEntry::getName).filter(now::containsKey).findFirst();
      if (taken.isPresent()) {
        return taken;
      }
      for (ZipEntry entry : Collections.list(zip.entries())) {
        Path file = folder.resolve(entry.getName());
        if (!entry.isDirectory() && !entry.getName().equals(JarFile.MANIFEST_NAME)) {
          if (!(entry.getCrc() + Stamp.of(file).text()).equals(before.get(entry.getName()))) {
            Disk.replace(file, temporary -> Files.copy(zip.getInputStream(entry), temporary));
          }
          now.put(entry.getName(), entry.getCrc() + Stamp.of(file).text());
        }
      }
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void finish() {
    for (String name : before.keySet()) {
      // Empty folders go too, as a jar would list them.
      for (File file = folder.resolve(name).toFile();
          !now.containsKey(name)
              && file != null
              && !file.equals(folder.toFile())
              && file.delete(); ) {
        file = file.getParentFile();
      }
    }
    Json.remember(stateFile, new Placed(now));
  }
}
