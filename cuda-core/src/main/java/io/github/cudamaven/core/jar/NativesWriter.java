package io.github.cudamaven.core.jar;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.Variant;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import javax.lang.model.SourceVersion;

/** Writes a natives jar. Its manifest says what the audit read in each file. */
public final class NativesWriter {
  private NativesWriter() {}

  /** Returns the manifest's text. */
  public static byte[] write(
      Path jar, Target target, String digest, List<String> provided, Map<BuiltFile, Binary> files) {
    Project project = target.project();
    Toolkit toolkit = target.toolkit();
    Fields fields =
        new Fields()
            .put("groupId", project.groupId())
            .put("artifactId", project.artifactId())
            .put("variant", target.variant())
            .put("classifier", target.options().naming().classifier(target.variant()))
            .put("cudaVersion", toolkit == null ? null : toolkit.version())
            .put("buildType", UserInput.label(target.options().buildType()))
            .put("sourceDigest", digest)
            .put("providedLibraries", provided)
            .put(
                "architectures",
                files.entrySet().stream()
                    .flatMap(file -> asked(file.getKey(), file.getValue()))
                    .distinct()
                    .sorted()
                    .toList());
    int index = 0;
    for (Map.Entry<BuiltFile, Binary> entry : files.entrySet()) {
      describe(fields, NativeFile.prefix(index++), entry.getKey(), entry.getValue());
    }
    byte[] manifest = fields.toBytes();
    Disk.replace(
        jar,
        temporary -> {
          try (JarWriter writer = new JarWriter(temporary, project.timestamp())) {
            writer.add(
                JarFile.MANIFEST_NAME,
                new ByteArrayInputStream(jarManifest(project, target.variant())));
            writer.add(
                Layout.variant(project.jarFolder(), target.variant()) + Layout.MANIFEST,
                new ByteArrayInputStream(manifest));
            for (BuiltFile file : files.keySet()) {
              writer.add(file.jarPath(), Files.newInputStream(file.path()));
            }
          }
        });
    return manifest;
  }

  /** A static library such as cuRAND brings architectures that the project's own kernels lack. */
  private static Stream<Architecture> asked(BuiltFile file, Binary binary) {
    return binary.architectures().stream()
        .filter(
            each ->
                file.kind() != NativeFile.Kind.DEPENDENCY
                    && (file.expected().isEmpty() || file.expected().contains(each)));
  }

  private static void describe(Fields fields, String prefix, BuiltFile file, Binary binary) {
    fields
        .put(prefix + "kind", UserInput.label(file.kind()))
        .put(prefix + "name", file.name())
        .put(prefix + "path", file.jarPath())
        .put(prefix + "fileName", file.fileName())
        .put(prefix + "size", binary.size())
        .put(prefix + "sha256", Hashes.of(file.path()))
        .put(prefix + "crc32", Long.toHexString(crc32(file.path())))
        .put(prefix + "cudaVersion", binary.cudaVersion())
        .put(prefix + "architectures", binary.architectures())
        .put(prefix + "needs", binary.tables().needs())
        .put(prefix + "glibc", binary.glibc());
  }

  private static long crc32(Path file) {
    try (CheckedInputStream input =
        new CheckedInputStream(Files.newInputStream(file), new CRC32())) {
      input.transferTo(OutputStream.nullOutputStream());
      return input.getChecksum().getValue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** On the module path, every natives jar needs a name of its own. */
  private static byte[] jarManifest(Project project, Variant variant) throws IOException {
    String module =
        Arrays.stream(
                (project.groupId() + "." + project.artifactId() + ".natives." + variant)
                    .split("[^A-Za-z0-9_]+"))
            .filter(part -> !part.isEmpty())
            .map(part -> SourceVersion.isName(part) ? part : "_" + part)
            .collect(joining("."));
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Automatic-Module-Name", module);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    manifest.write(bytes);
    return bytes.toByteArray();
  }
}
