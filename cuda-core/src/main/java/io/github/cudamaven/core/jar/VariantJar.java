package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.jar.JarFile;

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
          entries.add(JarFile.MANIFEST_NAME, JarWriter.plainManifest());
          if (isPublished()) {
            List<String> paths = files.stream().map(BuiltFile::jarPath).toList();
            entries.addSorted(
                new NativesModule(target.project(), target.variant(), paths).entries());
          }
          for (BuiltFile file : files) {
            entries.add(file.jarPath(), file.path());
          }
          entries.addSorted(descriptions.get());
        });
  }
}
