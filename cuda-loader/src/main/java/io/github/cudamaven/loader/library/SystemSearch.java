package io.github.cudamaven.loader.library;

import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Where the system's dynamic linker finds a library that is needed by its name alone. */
public final class SystemSearch {
  private static final String[] DEFAULT_FOLDERS = {"lib64", "usr/lib64", "lib", "usr/lib"};

  private final File root;
  private final Map<String, String> environment;

  public SystemSearch(File root, Map<String, String> environment) {
    this.root = root;
    this.environment = environment;
  }

  /** The entries of a list such as PATH. */
  public static List<File> folders(@Nullable String list) {
    List<File> folders = new ArrayList<>();
    for (String entry : (list == null ? "" : list).split(File.pathSeparator)) {
      if (!entry.trim().isEmpty()) {
        folders.add(new File(entry.replace("\"", "").trim()).getAbsoluteFile());
      }
    }
    return folders;
  }

  /** The files of this name, in the order of the search. Some may be for another machine type. */
  public List<File> find(String name) throws IOException {
    List<File> places = new ArrayList<>();
    String path =
        File.separatorChar == '/' ? environment.get("LD_LIBRARY_PATH") : System.getenv("PATH");
    for (File folder : folders(path)) {
      places.add(new File(folder, name));
    }
    File cache = new File(root, "etc/ld.so.cache");
    if (cache.canRead()) {
      // Every format of this file stores the paths as text that ends in a zero byte.
      String text = Streams.text(cache);
      String ending = "/" + name + "\0";
      for (int at = text.indexOf(ending); at >= 0; at = text.indexOf(ending, at + 1)) {
        places.add(new File(root, text.substring(text.lastIndexOf('\0', at) + 1, at + 1) + name));
      }
    }
    for (String folder : DEFAULT_FOLDERS) {
      places.add(new File(new File(root, folder), name));
    }
    List<File> found = new ArrayList<>();
    for (File place : places) {
      if (place.isFile()) {
        found.add(place);
      }
    }
    return found;
  }
}
