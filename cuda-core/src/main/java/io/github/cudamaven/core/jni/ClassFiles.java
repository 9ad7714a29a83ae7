package io.github.cudamaven.core.jni;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.binary.Archive;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Reads the class files of a folder or a jar. */
public final class ClassFiles {
  private static final String EXTENSION = ".class";

  private ClassFiles() {}

  public static List<Path> in(Path folder) {
    List<Path> files = new ArrayList<>(Disk.files(folder));
    files.removeIf(file -> !Disk.name(file).endsWith(EXTENSION));
    return files;
  }

  /**
   * {@code wanted} is asked about names such as com/acme/Gpu; {@code reader} is told where each
   * file is.
   */
  static void read(Path place, Predicate<String> wanted, BiConsumer<String, byte[]> reader) {
    Predicate<String> chosen =
        path ->
            path.endsWith(EXTENSION)
                && wanted.test(path.substring(0, path.length() - EXTENSION.length()));
    if (!Disk.isFile(place)) {
      in(place).stream()
          .filter(file -> chosen.test(Disk.portable(place.relativize(file))))
          .forEach(file -> reader.accept(file.toString(), Disk.bytes(file)));
    } else if (Archive.isArchive(place)) {
      try (Archive jar = Archive.open(place)) {
        jar.names().stream()
            .filter(chosen)
            .forEach(name -> reader.accept(name + " in " + place, jar.bytes(name)));
      }
    }
  }
}
