package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Variant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.logging.Logger;

/** Loads the best variant of a library that can be loaded. */
final class VariantLoader {
  private VariantLoader() {}

  static LoadedLibrary load(
      MethodHandles.Lookup lookup, NativeModule module, String name, VariantChoice choice) {
    List<String> failures = new ArrayList<>();
    Throwable first = null;
    for (NativesManifest manifest : inUseFirst(module, choice.ranked)) {
      try {
        Path path = new LibraryLoader(lookup, module, manifest).load(name);
        String reason = choice.reason(manifest, failures);
        if (manifest.variant().isCpu()
            && choice.forgoesGpu()
            && module.state().warned.add(module.folder)) {
          warn(name + " runs on the CPU: " + reason);
        }
        return new LoadedLibrary(name, manifest, path, reason);
      } catch (IOException | UncheckedIOException | UnsatisfiedLinkError e) {
        failures.add(manifest.classifier() + ": " + e.getMessage());
        first = first == null ? e : first;
      }
    }
    String tried = String.join("\nNor from ", failures) + choice.passedOver("\nNor from ");
    UnsatisfiedLinkError error = new UnsatisfiedLinkError("Cannot load " + name + " from " + tried);
    error.initCause(first);
    throw error;
  }

  /** A module's libraries may share data, so a second one follows the first where it can. */
  private static List<NativesManifest> inUseFirst(
      NativeModule module, List<NativesManifest> ranked) {
    List<NativesManifest> order = new ArrayList<>();
    for (NativesManifest manifest : ranked) {
      boolean inUse = false;
      for (NativeFile file : manifest.files()) {
        Variant loaded = module.state().variants.get(module.folder + file.fileName());
        inUse |= Objects.equals(loaded, manifest.variant());
      }
      order.add(inUse ? 0 : order.size(), manifest);
    }
    return order;
  }

  private static void warn(String message) {
    try {
      Logger.getLogger(CudaLoader.class.getPackage().getName()).warning(message);
    } catch (NoClassDefFoundError onlyJavaBase) {
      System.err.println("WARNING: " + message);
    }
  }
}
