package io.github.cudamaven.core.jar;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.binary.Archive;
import io.github.cudamaven.core.kernel.Flattener;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Keys;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Variant;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * What a main jar holds under META-INF/cuda: the digest, the names that can be loaded, and
 * flattened sources.
 */
public final class MainEntries {
  private MainEntries() {}

  /** {@code natives} adds the names that only a build reveals, as with CMake. */
  public static SortedMap<String, byte[]> of(
      NativeSources code, String digest, List<NativesManifest> natives, Log log) {
    Project project = code.project();
    Sources sources = code.sources();
    String module = project.jarFolder();
    SortedSet<String> libraries = new TreeSet<>();
    sources.libraries().forEach(library -> libraries.add(library.name()));
    natives.stream()
        .flatMap(manifest -> manifest.files().stream())
        .filter(file -> file.kind() == NativeFile.Kind.LIBRARY)
        .forEach(file -> libraries.add(file.name()));
    SortedSet<String> kernels = new TreeSet<>(sources.compiledKernels().keySet());
    natives.stream()
        .flatMap(manifest -> manifest.files().stream())
        .filter(file -> file.kind() == NativeFile.Kind.KERNEL)
        .forEach(file -> kernels.add(file.name()));
    Map<String, Path> texts = sources.sourceKernels();
    Map<String, Collection<String>> names =
        Map.of(Layout.LIBRARY, libraries, Layout.KERNEL, kernels, Layout.SOURCE, texts.keySet());

    SortedMap<String, byte[]> entries = new TreeMap<>();
    Fields descriptor =
        new Fields()
            .put(Keys.GROUP_ID, project.coordinates().groupId())
            .put(Keys.ARTIFACT_ID, project.coordinates().artifactId())
            .put(Keys.VERSION, project.coordinates().version())
            .put(Keys.SOURCE_DIGEST, digest)
            .put(Keys.CLASSIFIER_TEMPLATE, code.options().naming().classifierTemplate());
    natives.forEach(
        manifest -> descriptor.put(Keys.IDENTITY + "." + manifest.variant(), manifest.identity()));
    descriptor.put(
        Keys.INPUTS,
        natives.stream()
            .flatMap(manifest -> manifest.inputs().stream())
            .distinct()
            .sorted()
            .toList());
    byte[] pointer = new Fields().put(Keys.MODULES, module).toBytes();
    names.forEach(
        (kind, each) -> {
          descriptor.put(kind, each);
          each.forEach(name -> entries.put(Layout.pointer(kind, name), pointer));
        });
    code.classes()
        .callers()
        .forEach(caller -> entries.put(Layout.pointer(Layout.CALLER, caller), pointer));
    entries.put(module + Layout.DESCRIPTOR, descriptor.toBytes());
    texts.forEach(
        (path, file) -> {
          Flattener.Flat flat =
              Flattener.flatten(
                  file, sources.kernelFolder(), sources.flags().includeFolders(), log);
          entries.put(Layout.source(module, path), flat.text().getBytes(UTF_8));
          int dot = path.lastIndexOf('.');
          String published =
              code.options()
                  .naming()
                  .kernelPath(
                      project,
                      new Variant(null, Variant.CPU),
                      path.substring(0, dot),
                      "all",
                      path.substring(dot + 1))
                  .orElse(Layout.source(module, path));
          entries.put(published, flat.text().getBytes(UTF_8));
          entries.put(
              Layout.sourceMap(module, path), flat.map().put(Keys.PATH, published).toBytes());
        });
    return entries;
  }

  /**
   * Brings a jar that is already packed up to date. One that has these entries is left untouched.
   */
  public static void addTo(Path jar, SortedMap<String, byte[]> entries, Instant timestamp) {
    try (Archive archive = Archive.open(jar)) {
      Set<String> names = new HashSet<>(archive.names());
      if (entries.entrySet().stream()
          .allMatch(
              entry ->
                  names.contains(entry.getKey())
                      && Arrays.equals(archive.bytes(entry.getKey()), entry.getValue()))) {
        return;
      }
    }
    Disk.replace(
        jar,
        temporary -> {
          try (ZipFile old = new ZipFile(jar.toFile());
              JarWriter writer = new JarWriter(temporary, timestamp)) {
            for (ZipEntry entry : Collections.list(old.entries())) {
              if (!entry.isDirectory() && !entries.containsKey(entry.getName())) {
                writer.add(entry.getName(), old.getInputStream(entry));
              }
            }
            writer.add(entries);
          }
        });
  }
}
