package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Keys;
import io.github.cudamaven.loader.format.Layout;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * The class path as one class sees it. Everything is read as a stream, as nested jars have no file.
 */
final class Resources {
  private static final int MAX_LISTED = 2000;

  final Class<?> caller;
  final ClassLoader loader;
  private final List<URL> builtJars = new ArrayList<>();

  Resources(Class<?> caller) {
    this.caller = caller;
    ClassLoader own = caller.getClassLoader();
    this.loader = own == null ? ClassLoader.getSystemClassLoader() : own;
  }

  /** Adds the natives jars of a module that is being built, which its test classes list. */
  void addBuiltJars(String module) throws IOException {
    for (URL list : Collections.list(loader.getResources(module + Layout.BUILD_JARS))) {
      // In a tests jar, the list is another machine's.
      if (list.getProtocol().equals("file")) {
        for (String jar : fields(list).get(Keys.JARS).split("\n")) {
          builtJars.add(new URL(list, jar));
        }
      }
    }
  }

  List<URL> all(String path) throws IOException {
    List<URL> found = Collections.list(loader.getResources(path));
    if (!builtJars.isEmpty()) {
      try (URLClassLoader built = new URLClassLoader(builtJars.toArray(new URL[0]), null)) {
        found.addAll(0, Collections.list(built.findResources(path)));
      }
    }
    return found;
  }

  URL first(String path) throws IOException {
    URL url = loader.getResource(path);
    if (url == null) {
      throw new IOException(path + " is not on the class path");
    }
    return url;
  }

  InputStream open(String path) throws IOException {
    return open(first(path));
  }

  InputStream open(URL url) throws IOException {
    return connect(url).getInputStream();
  }

  /** A JVM that outlives a build, as mvnd's does, would otherwise keep reading an earlier jar. */
  private URLConnection connect(URL url) throws IOException {
    URLConnection connection = url.openConnection();
    if (!builtJars.isEmpty()) {
      connection.setUseCaches(false);
    }
    return connection;
  }

  /**
   * The names in a folder; none if the class path has a kind of jar that cannot be listed quickly.
   */
  SortedSet<String> children(String folder) throws IOException {
    SortedSet<String> names = new TreeSet<>();
    for (URL url : all(folder)) {
      URLConnection connection = url.getProtocol().equals("jar") ? connect(url) : null;
      if (connection instanceof JarURLConnection) {
        if (!addChildren((JarURLConnection) connection, folder, names)) {
          return new TreeSet<>();
        }
      } else if (url.getProtocol().equals("file") && new File(url.getPath()).isDirectory()) {
        for (File child : Extraction.children(new File(url.getPath()))) {
          names.add(child.getName());
        }
      } else {
        return new TreeSet<>();
      }
    }
    return names;
  }

  private static boolean addChildren(JarURLConnection connection, String folder, Set<String> names)
      throws IOException {
    JarFile jar = connection.getJarFile();
    try {
      if (jar.size() > MAX_LISTED || !folder.equals(connection.getEntryName())) {
        return false;
      }
      for (Enumeration<JarEntry> entries = jar.entries(); entries.hasMoreElements(); ) {
        String name = entries.nextElement().getName();
        int end = name.indexOf('/', folder.length());
        if (end > 0 && name.startsWith(folder)) {
          names.add(name.substring(folder.length(), end));
        }
      }
      return true;
    } finally {
      if (!connection.getUseCaches()) {
        jar.close();
      }
    }
  }

  Fields fields(URL url) throws IOException {
    try {
      return Fields.read(open(url));
    } catch (IllegalArgumentException e) {
      throw new IOException("cannot read " + url + ": " + e.getMessage(), e);
    }
  }

  /** The files under a folder, where its jars can be listed. It serves error messages only. */
  SortedSet<String> list(String folder) throws IOException {
    SortedSet<String> names = new TreeSet<>();
    for (URL url : all(folder)) {
      URLConnection connection = url.openConnection();
      if (connection instanceof JarURLConnection) {
        for (JarEntry entry :
            Collections.list(((JarURLConnection) connection).getJarFile().entries())) {
          if (entry.getName().startsWith(folder) && !entry.isDirectory()) {
            names.add(entry.getName().substring(folder.length()));
          }
        }
      } else if (url.getProtocol().equals("file")) {
        Path root = Paths.get(URI.create(url.toString()));
        try (Stream<Path> files = Files.walk(root)) {
          files
              .filter(Files::isRegularFile)
              .forEach(file -> names.add(root.relativize(file).toString().replace('\\', '/')));
        }
      }
    }
    return names;
  }
}
