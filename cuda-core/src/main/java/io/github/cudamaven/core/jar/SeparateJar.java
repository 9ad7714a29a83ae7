package io.github.cudamaven.core.jar;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Target;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import javax.lang.model.SourceVersion;

/** The default layout: each variant has a natives jar of its own, with no classes. */
record SeparateJar(Target target) implements JarLayout {
  @Override
  public Path jar() {
    return target.project().jar(target.classifier());
  }

  @Override
  public void write(Map<String, byte[]> descriptions, Collection<BuiltFile> files) {
    Disk.replace(
        jar(),
        temporary -> {
          try (JarWriter writer = new JarWriter(temporary, target.project().timestamp())) {
            writer.add(Map.of(JarFile.MANIFEST_NAME, jarManifest()));
            writer.add(descriptions);
            for (BuiltFile file : files) {
              writer.add(file.jarPath(), Files.newInputStream(file.path()));
            }
          }
        });
  }

  /** On the module path, every natives jar needs a name of its own. */
  private byte[] jarManifest() throws IOException {
    String name = target.project().coordinates().module() + ".natives." + target.variant();
    String module =
        Arrays.stream(name.split("[^A-Za-z0-9_]+"))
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
