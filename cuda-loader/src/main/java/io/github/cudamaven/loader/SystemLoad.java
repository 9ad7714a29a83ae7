package io.github.cudamaven.loader;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.security.CodeSource;

/**
 * Calls System.load as another class. It binds the library to its caller's class loader, and JDK 24
 * asks that caller's module for native access.
 */
final class SystemLoad {
  private SystemLoad() {}

  static void call(MethodHandles.Lookup lookup, String path) {
    if (lookup.lookupClass().getClassLoader() == SystemLoad.class.getClassLoader()
        && !mayBeAModule()) {
      // One class loader and one unnamed module: a direct call does the same, and starts far
      // quicker.
      System.load(path);
      return;
    }
    try {
      lookup
          .findStatic(System.class, "load", MethodType.methodType(void.class, String.class))
          .invokeExact(path);
    } catch (IllegalAccessException e) {
      throw new Refusal(
          "the lookup has no access",
          "Pass MethodHandles.lookup(), called in the class that has the native methods.");
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** Java 8 has no getModule, and asking for it by reflection is slow. */
  private static boolean mayBeAModule() {
    CodeSource source = SystemLoad.class.getProtectionDomain().getCodeSource();
    return System.getProperty("jdk.module.path") != null
        || source == null
        || source.getLocation() == null
        || !source.getLocation().getProtocol().equals("file");
  }
}
