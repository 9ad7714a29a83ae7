package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Layout;
import java.io.File;
import java.io.IOException;
import java.net.URL;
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
    Set<File> files = new LinkedHashSet<>();
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
      add(new File(entry).getAbsoluteFile(), files);
    }
    Set<File> real = new HashSet<>();
    for (File file : files) {
      real.add(file.getCanonicalFile());
    }
    for (URL url : resources) {
      String path = url.getPath();
      if (!url.toString().startsWith("jar:file:")
          || !real.contains(
              Resources.file(new URL(path.substring(0, path.indexOf("!/")))).getCanonicalFile())) {
        throw new IOException(url + " is in no jar of the class path");
      }
    }
    return files;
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
