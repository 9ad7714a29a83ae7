package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.internal.Nullable;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** The files that decide what the application's class loader has under META-INF/cuda. */
final class ClassPathFiles {
  private ClassPathFiles() {}

  /**
   * Its jars, with those that their manifests name, and the place in each of its folders that must
   * stay empty. Some may not exist. Throws if one of the resources is from elsewhere.
   */
  static Set<File> covering(Collection<URL> resources) throws IOException {
    Set<File> needed = new HashSet<>();
    for (URL url : resources) {
      File jar = jarOf(url);
      if (jar == null) {
        throw new IOException(url + " is in no plain jar");
      }
      needed.add(jar);
    }
    Set<File> files = new LinkedHashSet<>();
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
      add(new File(entry).getAbsoluteFile(), files);
    }
    for (File file : files) {
      needed.remove(file.getCanonicalFile());
    }
    if (!needed.isEmpty()) {
      throw new IOException(needed + " is not in java.class.path");
    }
    return files;
  }

  /** By its real path; null for a resource that is in no plain jar. */
  private static @Nullable File jarOf(URL resource) throws IOException {
    String path = resource.getPath();
    return resource.toString().startsWith("jar:file:")
        ? Resources.file(new URL(path.substring(0, path.indexOf("!/")))).getCanonicalFile()
        : null;
  }

  /**
   * The JVM takes its classes from the jar that it has opened, and a URL leads to the one that has
   * its path now. On Linux, the open one then shows as deleted.
   */
  static void refuseIfReplaced(URL resource) throws IOException {
    File jar = StoredLoad.JVM_START == 0 ? null : jarOf(resource);
    if (jar == null
        || ((FileTime) Files.getAttribute(jar.toPath(), "unix:ctime")).toMillis()
            < StoredLoad.JVM_START) {
      return;
    }
    for (File open : Extraction.children(new File("/proc/self/fd"))) {
      try {
        if (Files.readSymbolicLink(open.toPath()).toString().equals(jar + " (deleted)")) {
          throw new Refusal(
              jar
                  + " has been replaced since this JVM opened it, so its natives are not for the"
                  + " classes that run",
              "Restart the JVM.");
        }
      } catch (IOException closed) {
        // Another thread's.
      }
    }
  }

  private static void add(File entry, Set<File> files) throws IOException {
    if (!files.add(entry) || !entry.exists()) {
      return;
    }
    if (entry.isDirectory()) {
      File ours = new File(entry, Layout.ROOT);
      if (ours.exists()) {
        throw new IOException("no stamp shows a change in " + ours);
      }
      files.add(ours);
      return;
    }
    try (JarFile jar = new JarFile(entry)) {
      Manifest manifest = jar.getManifest();
      String more = manifest == null ? null : manifest.getMainAttributes().getValue("Class-Path");
      for (String name : more == null ? new String[0] : more.trim().split("\\s+")) {
        add(Resources.file(new URL(entry.getCanonicalFile().toURI().toURL(), name)), files);
      }
    }
  }
}
