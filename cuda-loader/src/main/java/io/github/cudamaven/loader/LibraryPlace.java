package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A folder or a jar that may hold NVIDIA's shared libraries. */
class LibraryPlace {
  private final File folder;

  LibraryPlace(File folder) {
    this.folder = folder;
  }

  /** A folder on a search path, where one library says nothing about the next. */
  static LibraryPlace unlabelled(File folder) {
    return new LibraryPlace(folder) {
      @Override
      @Nullable
      Version release(int wantedMajor) {
        return null;
      }
    };
  }

  /** The names of its files. */
  List<String> names() {
    String[] names = folder.list();
    return names == null ? Collections.<String>emptyList() : Arrays.asList(names);
  }

  boolean has(String name) {
    return new File(folder, name).isFile();
  }

  /** The same for all the places that lead to one copy of a library. */
  String identity(String name) throws IOException {
    return new File(folder, name).getCanonicalFile().getParent();
  }

  /** One of its files, on disk. */
  File file(String name) throws IOException {
    return new File(folder, name);
  }

  /** The CUDA release that it is labelled with, or only the major; null if it has no label. */
  @Nullable
  Version release(int wantedMajor) throws IOException {
    Version release = null;
    for (String name : names()) {
      Version found = runtimeVersion(name);
      // A system's folder may hold several majors.
      if (found != null
          && (release == null
              || release.major() != wantedMajor
              || (found.major() == wantedMajor && found.toString().contains(".")))) {
        release = found;
      }
    }
    Version named =
        Version.find("[/\\\\](?:cuda-|v)(1\\d\\.\\d)[/\\\\]", folder.getCanonicalPath());
    // A wheel's folder, such as nvidia/cufftmp/cu12/lib.
    named = named != null ? named : Version.find("[/\\\\]cu(1\\d)[/\\\\]", folder.getPath());
    return named != null && (release == null || named.toString().startsWith(release + "."))
        ? named
        : release;
  }

  private static @Nullable Version runtimeVersion(String name) {
    Version linux = Version.find("^libcudart\\.so\\.(\\d\\d(\\.\\d+(?=\\.))?)", name);
    return linux != null ? linux : Version.find("^cudart64_(\\d\\d)\\d?\\.dll$", name);
  }

  @Override
  public String toString() {
    return folder.toString();
  }
}
