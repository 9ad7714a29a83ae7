package programs;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** Runs Lib in twenty class loaders at once. Half of them share one copy of cuda-loader. */
public final class Loaders {
  private Loaders() {}

  public static void main(String[] arguments) throws Exception {
    URL[] urls = SideBySide.urls(arguments[0]);
    ClassLoader root = ClassLoader.getSystemClassLoader().getParent();
    ClassLoader parent = new URLClassLoader(new URL[] {urls[0]}, root);
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      ClassLoader loader = new URLClassLoader(urls, i % 2 == 0 ? parent : root);
      Thread thread =
          new Thread(
              () -> {
                try {
                  SideBySide.runLib(loader);
                } catch (ReflectiveOperationException e) {
                  e.printStackTrace();
                }
              });
      threads.add(thread);
      thread.start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
