package io.github.cudamaven.core.jar;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Variant;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Writes a jar of some variants, each taken from whichever jar holds it, and perhaps of classes.
 *
 * @param digest the source digest that the variants get; null for their own
 */
public record MergedJar(Project project, List<Part> parts, @Nullable String digest) {
  /** One variant, and the jar that holds it. */
  public record Part(Path jar, NativesManifest manifest) {}

  /** A file of the jar. The content of one from another jar is not read for its checksum. */
  private record Entry(String name, LongSupplier crc, Disk.Action<InputStream> content) {
    static Entry of(String name, Disk.Action<InputStream> content) {
      return new Entry(name, () -> Hashes.crc32(content), content);
    }

    static Entry of(String name, byte[] bytes) {
      return of(name, () -> new ByteArrayInputStream(bytes));
    }

    static Entry of(ZipFile zip, ZipEntry entry) {
      return new Entry(entry.getName(), entry::getCrc, () -> zip.getInputStream(entry));
    }
  }

  /** Gives entries one by one, each readable only while it is being received. */
  private interface Entries {
    void forEach(Consumer<Entry> receiver) throws IOException;
  }

  /** With the files of a classes folder, and not compressed. */
  public void writeWithClasses(Path jar, Path classes) {
    Path own = classes.resolve(JarFile.MANIFEST_NAME);
    byte[] manifest =
        Disk.exists(own) ? Disk.bytes(own) : "Manifest-Version: 1.0\r\n\r\n".getBytes(UTF_8);
    write(
        jar,
        false,
        receiver -> {
          receiver.accept(Entry.of(JarFile.MANIFEST_NAME, manifest));
          for (Path file : Disk.files(classes)) {
            if (!file.equals(own)) {
              receiver.accept(
                  Entry.of(
                      Disk.portable(classes.relativize(file)), () -> Files.newInputStream(file)));
            }
          }
        });
  }

  /** With the entries of a main jar, less any natives of this module that it has. */
  public void writeWithMainJar(Path jar, Path mainJar) {
    Set<String> natives = new HashSet<>();
    NativesJar.manifestsOf(mainJar, project)
        .forEach(manifest -> natives.addAll(entriesOf(manifest)));
    write(
        jar,
        true,
        receiver -> {
          try (ZipFile zip = new ZipFile(mainJar.toFile())) {
            zip.stream()
                .filter(entry -> !entry.isDirectory() && !natives.contains(entry.getName()))
                .forEach(entry -> receiver.accept(Entry.of(zip, entry)));
          }
        });
  }

  /** With nothing else, as a natives jar of the default layout. */
  public void writeAlone(Path jar) {
    Variant variant = parts.get(0).manifest().variant();
    write(
        jar,
        true,
        receiver ->
            receiver.accept(
                Entry.of(JarFile.MANIFEST_NAME, VariantJar.jarManifest(project, variant))));
  }

  private void write(Path jar, boolean compressed, Entries start) {
    Entries all =
        receiver -> {
          start.forEach(receiver);
          for (Part part : parts) {
            copy(part, receiver);
          }
        };
    // Compressing a large library takes long.
    if (Disk.unchecked(() -> holds(jar, all))) {
      return;
    }
    Disk.replace(
        jar,
        temporary -> {
          try (JarWriter writer = new JarWriter(temporary, project.timestamp())) {
            if (!compressed) {
              writer.leaveUncompressed();
            }
            all.forEach(entry -> add(entry, writer));
          }
        });
  }

  private static void add(Entry entry, JarWriter writer) {
    try {
      writer.add(entry.name(), entry.content().run());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether a jar's directory lists just these files, in this order and with the module's time. */
  private boolean holds(Path jar, Entries entries) throws IOException {
    List<String> found = new ArrayList<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      zip.stream()
          .filter(entry -> !entry.isDirectory())
          .forEach(
              entry -> found.add(describe(entry.getName(), entry.getCrc(), entry.getTimeLocal())));
    } catch (IOException absentOrDamaged) {
      return false;
    }
    LocalDateTime time = LocalDateTime.ofInstant(project.timestamp(), ZoneOffset.UTC);
    List<String> wanted = new ArrayList<>();
    entries.forEach(entry -> wanted.add(describe(entry.name(), entry.crc().getAsLong(), time)));
    return found.equals(wanted);
  }

  /** A jar's times are in steps of two seconds. */
  private static String describe(String name, long crc, LocalDateTime time) {
    return name + " " + crc + " " + time.toEpochSecond(ZoneOffset.UTC) / 2;
  }

  private void copy(Part part, Consumer<Entry> receiver) throws IOException {
    NativesManifest manifest = part.manifest();
    List<String> names = entriesOf(manifest);
    receiver.accept(
        Entry.of(
            names.get(0), manifest.toBytes(Objects.toString(digest, manifest.sourceDigest()))));
    try (ZipFile zip = new ZipFile(part.jar().toFile())) {
      for (String name : names.subList(1, names.size())) {
        // Not every jar has an input record, or signatures.
        if (zip.getEntry(name) != null) {
          receiver.accept(Entry.of(zip, zip.getEntry(name)));
        }
      }
    }
  }

  /** The manifest first. */
  private List<String> entriesOf(NativesManifest manifest) {
    String folder = Layout.variant(project.jarFolder(), manifest.variant());
    return Stream.concat(
            Stream.of(
                folder + Layout.MANIFEST,
                folder + InputRecord.FILE_NAME,
                folder + KernelSignatures.FILE_NAME),
            manifest.files().stream().map(NativeFile::path))
        .toList();
  }
}
