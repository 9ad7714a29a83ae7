package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Loads a library and what it needs on behalf of a caller. */
final class LibraryLoader {
  private static final int MAX_SLOTS = 1000;

  private final MethodHandles.Lookup lookup;
  private final NativesManifest manifest;

  LibraryLoader(MethodHandles.Lookup lookup, NativesManifest manifest) {
    this.lookup = lookup;
    this.manifest = manifest;
  }

  Path load(Resources resources, NativeFile library) throws IOException {
    List<NativeFile> files = manifest.loadOrder(library);
    List<String> unfound = loadToolkitLibraries(files);
    Extraction extraction = new Extraction(resources, manifest);
    for (int slot = 0; slot < MAX_SLOTS; slot++) {
      Path folder = extraction.extract(files, slot);
      try {
        for (NativeFile file : files) {
          systemLoad(folder.resolve(file.fileName()).toString());
        }
        return folder.resolve(library.fileName());
      } catch (UnsatisfiedLinkError e) {
        if (!isHeldByAnotherLoader(e)) {
          throw explain(e, library, unfound);
        }
      }
    }
    throw new UnsatisfiedLinkError(
        library.name()
            + " is already loaded by "
            + MAX_SLOTS
            + " class loaders. Load it from a parent class loader, or release the old ones.");
  }

  /** Returns those that no toolkit has, which the system's own search may still find. */
  private List<String> loadToolkitLibraries(List<NativeFile> files) {
    Set<String> needs = new LinkedHashSet<>();
    for (NativeFile file : files) {
      needs.addAll(file.needs());
    }
    for (NativeFile file : files) {
      needs.remove(file.fileName());
    }
    List<String> unfound = new ArrayList<>();
    for (String need : needs) {
      if (CudaLibraries.isToolkit(need) || CudaLibraries.isAddOn(need)) {
        File file = ToolkitLibraries.find(need, manifest.variant().cudaMajor());
        if (file == null) {
          unfound.add(need);
        } else {
          for (File needed : ToolkitLibraries.neededBeside(file)) {
            loadShared(needed);
          }
          loadShared(file);
        }
      }
    }
    return unfound;
  }

  private void loadShared(File file) {

    try {
      systemLoad(file.getPath());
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
      UnsatisfiedLinkError cause, NativeFile library, List<String> unfound) {
    String message = String.valueOf(cause.getMessage());
    StringBuilder text =
        new StringBuilder(
            "Cannot load " + library.name() + " (" + manifest.classifier() + "): " + message);
    // Windows does not say which DLL it lacks.
    boolean unnamed = message.contains("dependent libraries");
    for (String need : unfound) {
      if (unnamed || message.contains(need)) {
        text.append("\nIt needs ")
            .append(need)
            .append(
                CudaLibraries.isToolkit(need)
                    ? ", which comes with CUDA "
                    : ", which NVIDIA ships apart, for CUDA ")
            .append(manifest.variant().cudaMajor())
            .append(". Install it, and point CUDA_PATH at that toolkit.");
      }
    }
    if (message.contains("libcuda.so") || (unnamed && library.needs().contains("nvcuda.dll"))) {
      text.append("\nIt needs the NVIDIA driver. Install that, or add the project's cpu variant.");
    }
    if (message.contains("GLIBC")) {
      text.append("\nIt needs glibc ")
          .append(library.glibc())
          .append(
              " and the libstdc++ of its compiler. Run it on a newer system, or build it with"
                  + " <maxGlibc>.");
    }
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(text.toString());
    error.initCause(cause);
    return error;
  }
}
