package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.internal.Nullable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;

/** Loads the best variant of a library that can be loaded. */
final class VariantLoader {
  private VariantLoader() {}

  /** Returns what the caller's class loader has already, if it has the library. */
  static LoadedLibrary load(
      MethodHandles.Lookup lookup, NativeModule module, String name, @Nullable StoredLoad stored)
      throws IOException {
    // No lock is held over System.load: JNI_OnLoad may initialise a class that calls us.
    LoadedLibrary library = module.state().libraries.get(module.folder + name);
    if (library == null) {
      library = loadBest(lookup, module, name, stored);
      module.state().libraries.put(module.folder + name, library);
    }
    return library;
  }

  private static LoadedLibrary loadBest(
      MethodHandles.Lookup lookup, NativeModule module, String name, @Nullable StoredLoad stored)
      throws IOException {
    VariantChoice choice = VariantChoice.here(module, NativeFile.Kind.LIBRARY, name);
    Verdicts verdicts = choice.verdicts;
    for (NativesManifest manifest : inUseFirst(module, choice.ranked)) {
      try {
        loadProvided(lookup, module, manifest, name);
        File file = new LibraryLoader(lookup, module, manifest).load(name);
        String warning = verdicts.warning(manifest);
        if (warning != null && module.state().warned.add(module.folder)) {
          warn(name + warning);
        }
        LoadedLibrary library =
            new LoadedLibrary(
                name,
                manifest.variant().toString(),
                manifest.classifier(),
                file,
                verdicts.reason(manifest));
        if (stored != null && warning == null && manifest.equals(choice.ranked.get(0))) {
          stored.save(module, manifest, library);
        }
        return library;
      } catch (IOException | UncheckedIOException | UnsatisfiedLinkError e) {
        verdicts.failed(manifest, Refusal.of(e, NativeModule.IF_DAMAGED));
      }
    }
    throw verdicts.failure();
  }

  /** Another module's library that this one needs may not have been asked for yet. */
  private static void loadProvided(
      MethodHandles.Lookup lookup, NativeModule module, NativesManifest manifest, String name)
      throws IOException {
    for (NativeFile file :
        manifest.loadOrder(manifest.find(NativeFile.Kind.LIBRARY, name).get(0))) {
      for (String need : file.neededNames()) {
        if (manifest.named(need) == null
            && UniqueNames.isProvided(manifest, need)
            && !LoaderState.visibleNames(module.resources.loader).containsKey(need)) {
          String other =
              need.replaceFirst("^(?:lib(.*?)\\.(?:so[.\\d]*|dylib)|(.*)\\.dll)$", "$1$2");
          NativeModule provider = module.providerOf(other);
          if (provider != null) {
            load(lookup, provider, other, null);
          }
        }
      }
    }
  }

  /** A module's libraries may share data, so a second one follows the first where it can. */
  private static List<NativesManifest> inUseFirst(
      NativeModule module, List<NativesManifest> ranked) {
    List<NativesManifest> order = new ArrayList<>();
    for (NativesManifest manifest : ranked) {
      boolean inUse = false;
      for (NativeFile file : manifest.files()) {
        String loaded = module.state().variants.get(module.folder + file.fileName());
        inUse |= manifest.variant().toString().equals(loaded);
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
