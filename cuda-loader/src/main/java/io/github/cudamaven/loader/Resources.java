package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Keys;
import io.github.cudamaven.loader.internal.Nullable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * The class path as one class sees it. Nothing is read through the JVM's cache of jar URLs, which
 * would give a jar that has since been replaced. Nested jars have no file, so all is read as
 * streams.
 */
final class Resources {
  private static final int MAX_LISTED = 2000;

  final Class<?> caller;
  final ClassLoader loader;

  /** All that it has found. */
  final List<URL> seen = new ArrayList<>();

  // The path that the class loader itself would read a URL for.
  private final Map<String, String> paths = new HashMap<>();
  private final Set<String> builtJars = new LinkedHashSet<>();

  Resources(Class<?> caller) {
    this.caller = caller;
    ClassLoader own = caller.getClassLoader();
    this.loader = own == null ? ClassLoader.getSystemClassLoader() : own;
  }

  /** Adds the natives jars of a module that is being built, from a list that the build wrote. */
  void addBuiltJars(URL list) throws IOException {
    String jars = fields(list).find(Keys.JARS);
    for (String jar : jars == null ? new String[0] : jars.split("\n")) {
      builtJars.add(new URL(list, jar).toString());
    }
  }

  List<URL> all(String path) throws IOException {
    List<URL> found = Collections.list(loader.getResources(path));
    if (found.size() == 1) {
      paths.put(found.get(0).toString(), path);
    }
    // The class path may have the same jars, or those of an earlier build.
    for (String jar : builtJars) {
      try (URLClassLoader built = new URLClassLoader(new URL[] {new URL(jar)}, null)) {
        found.addAll(0, Collections.list(built.findResources(path)));
      }
    }
    seen.addAll(found);
    return found;
  }

  /** Those that are in a folder. In a jar, a build's notes would be another machine's. */
  List<URL> inFolders(String path) throws IOException {
    List<URL> found = new ArrayList<>();
    for (URL url : Collections.list(loader.getResources(path))) {
      if (url.getProtocol().equals("file")) {
        found.add(url);
      }
    }
    return found;
  }

  URL first(String path) throws IOException {
    URL url = loader.getResource(path);
    if (url == null) {
      throw new IOException(path + " is not on the class path");
    }
    seen.add(url);
    paths.put(url.toString(), path);
    return url;
  }

  InputStream open(String path) throws IOException {
    return open(first(path));
  }

  InputStream open(URL url) throws IOException {
    String path = isInAWar(url) ? paths.get(url.toString()) : null;
    InputStream own = path == null ? null : loader.getResourceAsStream(path);
    return own != null ? own : connect(url).getInputStream();
  }

  /** Tomcat's URLs go through the cache for the WAR itself, and copy a jar to read it. */
  private static boolean isInAWar(URL url) {
    return url.getProtocol().equals("war") || url.getPath().startsWith("war:");
  }

  private static URLConnection connect(URL url) throws IOException {
    URLConnection connection = url.openConnection();
    connection.setUseCaches(false);
    return connection;
  }

  Fields fields(URL url) throws IOException {
    try {
      return Fields.read(open(url));
    } catch (IllegalArgumentException e) {
      throw new IOException("cannot read " + url + ": " + e.getMessage(), e);
    }
  }

  /** The file of a file: URL. A class loader that was given an unescaped one gives those too. */
  static File file(URL url) throws IOException {
    File plain = new File(url.getPath());
    return plain.exists()
        ? plain
        : new File(URLDecoder.decode(url.getPath().replace("+", "%2B"), "UTF-8"));
  }

  /**
   * The entries of the jar that a resource is in; null if that is no jar, or has more than these.
   */
  static @Nullable List<JarEntry> entries(URL url, int atMost) throws IOException {
    URLConnection connection = url.getProtocol().equals("jar") ? connect(url) : null;
    if (!(connection instanceof JarURLConnection)) {
      return null;
    }
    try (JarFile jar = ((JarURLConnection) connection).getJarFile()) {
      return jar.size() > atMost ? null : Collections.list(jar.entries());
    }
  }

  /** The files under a folder, by their paths from it, in the places that can be listed quickly. */
  SortedSet<String> list(String folder) throws IOException {
    SortedSet<String> names = new TreeSet<>();
    for (URL url : all(folder)) {
      List<JarEntry> entries = isInAWar(url) ? null : entries(url, MAX_LISTED);
      for (JarEntry entry : entries == null ? Collections.<JarEntry>emptyList() : entries) {
        if (entry.getName().startsWith(folder) && !entry.isDirectory()) {
          names.add(entry.getName().substring(folder.length()));
        }
      }
      if (url.getProtocol().equals("file")) {
        addFiles(file(url), "", names);
      }
    }
    return names;
  }

  private static void addFiles(File folder, String path, Set<String> names) {
    for (File child : Extraction.children(folder)) {
      if (child.isDirectory()) {
        addFiles(child, path + child.getName() + "/", names);
      } else {
        names.add(path + child.getName());
      }
    }
  }
}
