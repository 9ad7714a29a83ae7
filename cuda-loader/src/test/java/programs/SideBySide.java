package programs;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes each argument in turn. It loads a library by its path, calls the native method of its own
 * Lib for "value", has that Lib report for "report", and runs the Lib of any other class path.
 */
public final class SideBySide {
  // A class loader that is collected unloads its libraries.
  private static final List<ClassLoader> KEPT = new ArrayList<>();

  private SideBySide() {}

  static URL[] urls(String classPath) throws MalformedURLException {
    List<URL> urls = new ArrayList<>();
    for (String path : classPath.split(File.pathSeparator)) {
      urls.add(new File(path).toURI().toURL());
    }
    return urls.toArray(new URL[0]);
  }

  static void runLib(ClassLoader loader) throws ReflectiveOperationException {
    loader
        .loadClass("programs.Lib")
        .getMethod("main", String[].class)
        .invoke(null, (Object) new String[0]);
  }

  public static void main(String[] arguments) throws Exception {
    for (String argument : arguments) {
      if (argument.matches(".*\\.so(\\.\\d+)?")) {
        System.load(argument);
      } else if (argument.equals("value")) {
        System.out.println(Lib.value());
      } else if (argument.equals("report")) {
        Lib.main(arguments);
      } else {
        ClassLoader loader = new URLClassLoader(urls(argument), null);
        KEPT.add(loader);
        runLib(loader);
      }
    }
  }
}
