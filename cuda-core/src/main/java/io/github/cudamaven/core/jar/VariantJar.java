package io.github.cudamaven.core.jar;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Variant;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.function.Supplier;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import javax.lang.model.SourceVersion;

/**
 * The jar that holds one variant's files and nothing else. In the default layout it is published;
 * in the others it stays in the build folder, and goes into a {@link MergedJar}.
 */
public record VariantJar(Target target) {
  private boolean isPublished() {
    return target.options().jarLayout() == Target.JarLayout.SEPARATE;
  }

  /** The jar, whether or not it has been written. */
  public Path path() {
    Path published = target.project().jar(target.classifier());
    return isPublished() ? published : target.workFolder().resolve(Disk.name(published));
  }

  /**
   * {@code descriptions} gives the manifest and the other metadata, by their paths in the jar. It
   * is asked once the files are compressed, and if it throws, no jar is written.
   */
  public void write(Collection<BuiltFile> files, Supplier<Map<String, byte[]>> descriptions) {
    JarWriter.write(
        path(),
        target.project().timestamp(),
        isPublished() ? JarWriter.COMPRESSED : JarWriter.UNCOMPRESSED,
        entries -> {
          start(entries, target.project(), target.variant());
          for (BuiltFile file : files) {
            entries.add(file.jarPath(), file.path());
          }
          entries.addSorted(descriptions.get());
        });
  }

  /** Adds the jar's own manifest. On the module path, every natives jar needs a name of its own. */
  static void start(JarEntries entries, Project project, Variant variant) throws IOException {
    String name = project.coordinates().module() + ".natives." + variant;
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
    entries.add(JarFile.MANIFEST_NAME, bytes.toByteArray());
  }
}
