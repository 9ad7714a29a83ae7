package io.github.cudamaven.core.base;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Loads classes on another thread, before a build gets to them. In a new JVM, a small build spends
 * more time on loading and verifying classes than in its compilers.
 */
public final class Preloading {
  private static final String ROOT = "io/github/cudamaven/core/";
  private static final Set<String> STARTED = ConcurrentHashMap.newKeySet();

  private Preloading() {}

  /** Takes packages of the core, and loads each at most once in a JVM. */
  public static void start(String... packages) {
    if (STARTED.add(packages[0])) {
      Thread thread = new Thread(() -> load(packages), "cuda-preloading");
      thread.setDaemon(true);
      thread.start();
    }
  }

  private static void load(String... packages) {
    try (ZipFile jar = new ZipFile(Stamp.location(Preloading.class).toFile())) {
      // Gson has more classes than any of those packages.
      Json.compact(Stamp.ABSENT);
      List<String> names = new ArrayList<>();
      for (ZipEntry entry : Collections.list(jar.entries())) {
        names.add(entry.getName());
      }
      for (String each : packages) {
        for (String name : names) {
          if (name.startsWith(ROOT + each + "/") && name.endsWith(".class")) {
            link(name.substring(0, name.lastIndexOf('.')).replace('/', '.'));
          }
        }
      }
    } catch (IOException | ClassNotFoundException | LinkageError | IllegalStateException e) {
      // The classes are in a folder, or the plugin has been closed. The build loads what it needs.
    }
  }

  /** Reflection links a class. Initialising it could deadlock with the build's own thread. */
  @SuppressWarnings("ReturnValueIgnored")
  private static void link(String name) throws ClassNotFoundException {
    Class.forName(name, false, Preloading.class.getClassLoader()).getDeclaredConstructors();
  }
}
