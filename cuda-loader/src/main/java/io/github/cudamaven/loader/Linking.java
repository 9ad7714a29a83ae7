package io.github.cudamaven.loader;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.library.SystemSearch;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Has the JVM load an extracted library, after all that it needs. */
final class Linking {
  private final MethodHandles.Lookup lookup;
  private final NativesManifest manifest;
  private final Map<String, NvidiaLibraries.Found> nvidias;
  private final File folder;
  private final UniqueNames names;
  private final Set<String> met = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** The jar's libraries that the JVM now has for the caller. */
  final Set<NativeFile> loaded = new HashSet<>();

  /** {@code nvidias} take the place of the jar's files of the same names. */
  Linking(
      MethodHandles.Lookup lookup,
      NativesManifest manifest,
      Map<String, NvidiaLibraries.Found> nvidias,
      File folder,
      UniqueNames names) {
    this.lookup = lookup;
    this.manifest = manifest;
    this.nvidias = nvidias;
    this.folder = folder;
    this.names = names;
  }

  File copyOf(NativeFile file) {
    return new File(folder, names.pathOf(manifest, file));
  }

  void load(NativeFile library) throws IOException {
    List<NativeFile> group = manifest.loadOrder(library);
    for (NativeFile file : group) {
      loadOutsideNeeds(file);
    }
    // The library may open any other of the jar's, and the system would not find what those need.
    for (NativeFile file : manifest.files()) {
      try {
        loadOutsideNeeds(file);
      } catch (UnsatisfiedLinkError e) {
        // That shows when the file is loaded, which it may never be.
      }
    }
    File together = new File(folder, GroupFile.pathFor(names.pathOf(manifest, library)));
    if (!GroupFile.comesFirst(together)) {
      try {
        loadEach(group);
        return;
      } catch (UnsatisfiedLinkError e) {
        // It may lack a symbol of a system library that only a sibling names.
        if (group.size() - loaded.size() < 2 || !lacksASymbol(e) || !together.exists()) {
          throw e;
        }
      }
    }
    for (NativeFile file : group) {
      loadNvidias(file.fileName());
    }
    // The JVM finds the library's JNI_OnLoad and native methods through it.
    SystemLoad.call(lookup, together.getPath());
    ProcessLibraries.noteOwn(library.fileName());
    loaded.add(library);
    loadEach(group);
  }

  private static boolean lacksASymbol(UnsatisfiedLinkError error) {
    return String.valueOf(error.getMessage())
        .matches("(?s).*(undefined symbol|symbol not found|Undefined symbol).*");
  }

  private void loadEach(List<NativeFile> files) throws IOException {
    for (NativeFile file : files) {
      if (ShippedFile.isNvidias(file)) {
        loadNvidias(file.fileName());
      } else if (!loaded.contains(file)) {
        SystemLoad.call(lookup, copyOf(file).getPath());
        ProcessLibraries.noteOwn(file.fileName());
      }
      loaded.add(file);
    }
  }

  /** Those that the system would not find by itself: NVIDIA's, and the JDK's. */
  private void loadOutsideNeeds(NativeFile file) throws IOException {
    for (String need : file.neededNames()) {
      if (nvidias.containsKey(need)) {
        loadNvidias(need);
      } else if (isOfTheJdk(need)) {
        for (File place : SystemSearch.folders(System.getProperty("sun.boot.library.path"))) {
          loadShared(new File(place, need));
        }
      }
    }
  }

  /** These open each other, so their order may have circles. */
  private void loadNvidias(String name) throws IOException {
    if (!met.add(name)) {
      return;
    }
    NvidiaLibraries.Found found = nvidias.get(name);
    NativeFile bundled = manifest.named(name);
    if (found == null && (bundled == null || !ShippedFile.isNvidias(bundled))) {
      return;
    }
    List<String> needs =
        new ArrayList<>(found != null ? found.needs : requireNonNull(bundled).neededNames());
    needs.addAll(CudaLibraries.openedElsewhere(name, manifest.variant().cudaMajor()));
    for (String need : needs) {
      loadNvidias(need);
    }
    loadShared(found != null ? found.file : copyOf(requireNonNull(bundled)));
  }

  /** For a library with no native methods, which any class loader may hold. */
  private void loadShared(File file) {
    try {
      if (file.exists()) {
        SystemLoad.call(lookup, file.getPath());
        ProcessLibraries.noteLoaded(file);
      }
    } catch (UnsatisfiedLinkError e) {
      if (!isHeldByAnotherLoader(e)) {
        throw e;
      }
    }
  }

  static boolean isHeldByAnotherLoader(UnsatisfiedLinkError error) {
    return String.valueOf(error.getMessage()).contains("in another classloader");
  }

  /** The others that a library may need of the JDK's are loaded with the JVM. */
  static boolean isOfTheJdk(String need) {
    return need.startsWith("libjawt.");
  }
}
