package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.library.LibraryFile;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Loads one variant of a library, and what it needs, on behalf of a caller. */
final class LibraryLoader {
  private static final int MAX_SLOTS = 1000;

  private final MethodHandles.Lookup lookup;
  private final NativeModule module;
  private final NativesManifest manifest;
  private final LoaderState state;

  // What has to be loaded: NVIDIA's libraries that were found, and the jar's files, in their order.
  private final Map<String, NvidiaLibraries.Found> shared = new HashMap<>();
  private final List<NativeFile> shipped = new ArrayList<>();

  LibraryLoader(MethodHandles.Lookup lookup, NativeModule module, NativesManifest manifest) {
    this.lookup = lookup;
    this.module = module;
    this.manifest = manifest;
    this.state = module.state();
  }

  /** A number that stands for the bytes of some files. */
  static long contentOf(List<NativeFile> files) {
    long sum = 0;
    for (NativeFile file : files) {
      sum += file.hashPrefix();
    }
    return sum;
  }

  Path load(String name) throws IOException {
    NativeFile library = manifest.find(NativeFile.Kind.LIBRARY, name).get(0);
    List<NativeFile> files = manifest.loadOrder(library);
    boolean needsNvidia = false;
    for (NativeFile file : files) {
      Variant inUse = state.variants.get(module.folder + file.fileName());
      if (inUse != null && !inUse.equals(manifest.variant())) {
        throw new UnsatisfiedLinkError(
            String.format(
                "it shares %s with the %s variant, which is loaded already",
                file.fileName(), inUse));
      }
      for (String need : file.needs()) {
        needsNvidia |= CudaLibraries.isRedistributable(need);
      }
    }
    NvidiaLibraries nvidia = null;
    if (needsNvidia) {
      nvidia = NvidiaLibraries.find(module, manifest, files);
      shared.putAll(nvidia.found);
    }
    for (NativeFile file : files) {
      if (!shared.containsKey(file.fileName())) {
        shipped.add(file);
      }
    }
    try {
      return loadInFreeSlot();
    } catch (UnsatisfiedLinkError e) {
      throw explain(e, library, nvidia);
    }
  }

  /** A JVM loads a file for one class loader only, so each further loader takes the next slot. */
  private Path loadInFreeSlot() throws IOException {
    Resources resources = module.resources;
    for (int slot = 0; slot < MAX_SLOTS; slot++) {
      UniqueNames names =
          UniqueNames.choose(manifest, slot, LoaderState.visibleNames(resources.loader));
      List<ShippedFile> copies = new ArrayList<>();
      for (NativeFile file : shipped) {
        copies.add(new ShippedFile(resources, manifest, file, names));
      }
      Path folder =
          Extraction.extract(
              manifest.artifactId(), contentOf(manifest.files()), slot + names.suffix(), copies);
      Path library = folder.resolve(copies.get(copies.size() - 1).name);
      if (LibraryFile.reads(manifest.variant().platform()) && module.mayBeRelocated()) {
        Relocation.check(resources.caller, library.toFile());
      }
      try {
        loadAll(folder.toFile(), names);
        for (NativeFile file : shipped) {
          if (file.kind() == NativeFile.Kind.LIBRARY) {
            state.names.put(names.nameOf(file), file.fileName());
          }
        }
        return library;
      } catch (UnsatisfiedLinkError e) {
        if (!isHeldByAnotherLoader(e)) {
          throw e;
        }
      }
    }
    throw new UnsatisfiedLinkError(
        "it is already loaded by "
            + MAX_SLOTS
            + " class loaders. Load it from a parent class loader, or release the old ones.");
  }

  private void loadAll(File folder, UniqueNames names) throws IOException {
    String last = shipped.get(shipped.size() - 1).fileName();
    Map<String, Boolean> loaded = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    try {
      loadAfterItsNeeds(last, folder, names, loaded);
    } finally {
      // A library stays loaded, and the JVM may bind native methods to it, even if the next fails.
      for (NativeFile file : shipped) {
        if (file.kind() == NativeFile.Kind.LIBRARY
            && loaded.getOrDefault(file.fileName(), false)
            && (loaded.getOrDefault(last, false)
                || !LibraryFile.reads(manifest.variant().platform())
                || !Relocation.classesOf(new File(folder, names.onDisk(file))).isEmpty())) {
          state.variants.put(module.folder + file.fileName(), manifest.variant());
        }
      }
    }
  }

  /** {@code loaded} has the names that were met, and whether each has been loaded. */
  private void loadAfterItsNeeds(
      String name, File folder, UniqueNames names, Map<String, Boolean> loaded) {
    if (loaded.putIfAbsent(name, false) != null) {
      return;
    }
    NvidiaLibraries.Found nvidia = shared.get(name);
    if (nvidia != null) {
      for (String need : nvidia.needs) {
        loadAfterItsNeeds(need, folder, names, loaded);
      }
      loadShared(nvidia.file);
    }
    for (NativeFile file : shipped) {
      if (file.fileName().equalsIgnoreCase(name)) {
        for (String need : file.neededNames()) {
          loadAfterItsNeeds(need, folder, names, loaded);
        }
        File copy = new File(folder, names.onDisk(file));
        if (ShippedFile.isNvidias(file)) {
          loadShared(copy);
        } else {
          systemLoad(copy.getPath());
        }
      }
    }
    loaded.put(name, true);
  }

  /** NVIDIA's libraries have no native methods, so any class loader may hold them. */
  private void loadShared(File file) {
    try {
      if (file.exists()) {
        systemLoad(file.getPath());
        ProcessLibraries.noteLoaded(file);
      }
    } catch (UnsatisfiedLinkError e) {
      if (!isHeldByAnotherLoader(e)) {
        throw e;
      }
    }
  }

  private static boolean isHeldByAnotherLoader(UnsatisfiedLinkError error) {
    return String.valueOf(error.getMessage()).contains("in another classloader");
  }

  /**
   * System.load binds the library to its caller's class loader, and JDK 24 asks that caller for
   * native access.
   */
  private void systemLoad(String path) {
    if (lookup.lookupClass().getClassLoader() == LibraryLoader.class.getClassLoader()
        && System.getProperty("jdk.module.path") == null) {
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
      throw new IllegalArgumentException(
          "Pass MethodHandles.lookup(), called in the class that has the native methods.", e);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private UnsatisfiedLinkError explain(
      UnsatisfiedLinkError cause, NativeFile library, @Nullable NvidiaLibraries nvidia) {
    String message = String.valueOf(cause.getMessage());
    // Windows does not say which DLL it lacks.
    boolean unnamed = message.contains("dependent libraries");
    String text = message;
    if (nvidia != null) {
      for (String need : nvidia.missing) {
        if (unnamed || message.contains(need)) {
          text = nvidia.advice();
        }
      }
    }
    if (message.contains("libcuda.so") || (unnamed && library.needs().contains("nvcuda.dll"))) {
      text += "\nIt needs the NVIDIA driver. Install that, or add the project's cpu variant.";
    }
    if (message.contains("GLIBC")) {
      text +=
          "\nIt needs glibc "
              + library.glibc()
              + " and the libstdc++ of its compiler. Run it on a newer system, or build it with"
              + " <maxGlibc>.";
    }
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(text);
    error.initCause(cause);
    return error;
  }
}
