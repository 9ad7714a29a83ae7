package io.github.cudamaven.loader.format;

/** Where things are in main jars and natives jars. */
public final class Layout {
  public static final String ROOT = "META-INF/cuda/";
  public static final String MANIFEST = "manifest.properties";
  public static final String DESCRIPTOR = "module.properties";
  public static final String KERNEL_SIGNATURES = "kernel-signatures.json";
  public static final String BUILD_FOLDERS = "build-folders.properties";
  public static final String BUILD_JARS = "build-jars.properties";

  // The kinds of pointer. Each pointer is a file that lists module folders.
  public static final String CALLER = "by-caller";
  public static final String LIBRARY = "by-library";
  public static final String KERNEL = "by-kernel";
  public static final String SOURCE = "by-source";

  private Layout() {}

  /** A module's folder. Test natives have one of their own. */
  public static String module(String groupId, String artifactId, boolean test) {
    return ROOT + groupId + "/" + artifactId + (test ? "/test/" : "/");
  }

  public static String variant(String module, Variant variant) {
    return module + variant + "/";
  }

  public static String source(String module, String path) {
    return module + "sources/" + path;
  }

  public static String sourceMap(String module, String path) {
    return module + "source-maps/" + path;
  }

  public static String pointer(String kind, String name) {
    return ROOT + kind + "/" + name;
  }
}
