package io.github.cudamaven.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import io.github.cudamaven.loader.nvidia.Driver;
import io.github.cudamaven.loader.nvidia.DriverSearch;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Loads what cuda-maven-plugin built.
 *
 * <pre>{@code
 * static { CudaLoader.load(MethodHandles.lookup(), "vectoradd"); }
 * }</pre>
 *
 * <p>The newest CUDA variant that the driver and GPU can run is taken; with no usable driver,
 * {@code cpu} if it is there. If a variant cannot be loaded, the next is tried. The system property
 * {@code cuda.variant} forces a variant, and {@code cuda.loader.directory} says where libraries are
 * extracted.
 */
public final class CudaLoader {
  // No lambda is on the path of load(): linking the first costs a JVM more than all the rest.

  private CudaLoader() {}

  /** Asked once, and only when needed. */
  private static final class Installed {
    static final DriverSearch SEARCH = DriverSearch.ofThisMachine();

    private Installed() {}
  }

  /**
   * Loads a library for the caller's class loader. A second call returns the first one's result.
   *
   * @param lookup {@code MethodHandles.lookup()}, from the class that has the native methods
   * @param name the library's name, without prefix or extension
   * @return what was chosen, and why
   * @throws UnsatisfiedLinkError if no variant fits; the message says what to add
   */
  public static LoadedLibrary load(MethodHandles.Lookup lookup, String name) {
    Resources resources = new Resources(lookup.lookupClass());
    LoaderState state = LoaderState.of(resources.loader());
    try {
      NativeModule module = NativeModule.find(resources, Layout.LIBRARY, name);
      // No lock is held over System.load: JNI_OnLoad may initialise a class that calls us.
      LoadedLibrary library = state.libraries.get(module.folder() + name);
      if (library == null) {
        library =
            new VariantLoader(lookup, resources, module, state)
                .load(name, choose(module, NativeFile.Kind.LIBRARY, name));
        state.libraries.put(module.folder() + name, library);
      }
      return library;
    } catch (IOException | IllegalArgumentException e) {
      throw failure(name, e);
    }
  }

  /**
   * Loads a library as {@link #load} does, but reports a failure instead of throwing it.
   *
   * @param lookup {@code MethodHandles.lookup()}, from the class that has the native methods
   * @param name the library's name, without prefix or extension
   * @return whether it was loaded, and why or why not
   */
  public static LoadResult tryLoad(MethodHandles.Lookup lookup, String name) {
    requireNonNull(lookup, "lookup");
    requireNonNull(name, "name");
    try {
      LoadedLibrary library = load(lookup, name);
      return new LoadResult(library, library.reason());
    } catch (UnsatisfiedLinkError e) {
      return new LoadResult(null, String.valueOf(e.getMessage()));
    } catch (LinkageError | Exception e) {
      // JNI_OnLoad can throw anything, and the JVM may deny native access.
      return new LoadResult(null, "Cannot load " + name + ": " + e);
    }
  }

  /**
   * Tells whether this process has a working NVIDIA driver and a visible GPU. It loads no library,
   * and asks only once.
   *
   * @return false also if {@code CUDA_VISIBLE_DEVICES} hides every GPU
   */
  public static boolean hasGpu() {
    return Installed.SEARCH.driver() != null;
  }

  /**
   * Returns a compiled kernel for {@code cuModuleLoadData}. PTX ends in a zero byte. If the class
   * path has just one fatbin of it, that is returned without a look at the driver or the GPU.
   *
   * @param lookup {@code MethodHandles.lookup()}
   * @param name the file's path under {@code src/main/kernels}, without {@code .cu}
   * @return the bytes that this driver and GPU can load
   * @throws UnsatisfiedLinkError if there is no such kernel, or no variant fits
   */
  public static byte[] kernel(MethodHandles.Lookup lookup, String name) {
    Resources resources = new Resources(lookup.lookupClass());
    String bare = bare(name);
    try {
      NativeModule module = NativeModule.find(resources, Layout.KERNEL, bare);
      NativesManifest manifest = onlyFatbin(module, bare);
      Driver driver = null;
      if (manifest == null) {
        manifest = choose(module, NativeFile.Kind.KERNEL, bare).ranked.get(0);
        driver = Installed.SEARCH.driver();
      }
      NativeFile file = bestFile(manifest, bare, driver);
      byte[] bytes = new ShippedFile(resources, manifest, file, UniqueNames.NONE).read();
      return file.path().endsWith(".ptx") && bytes[bytes.length - 1] != 0
          ? Arrays.copyOf(bytes, bytes.length + 1)
          : bytes;
    } catch (IOException | IllegalArgumentException e) {
      throw failure(name, e);
    }
  }

  private static String bare(String name) {
    return name.endsWith(".cu") ? name.substring(0, name.length() - 3) : name;
  }

  /**
   * For cuda-launch: checks that the code which {@link #kernel} gives a generated class has the
   * signatures that the class was generated for.
   *
   * @param generated the class
   * @param name as for {@link #kernel}
   * @param signatures the lines that the class has recorded
   * @throws UnsatisfiedLinkError if one differs, or as {@link #kernel} does
   */
  public static void checkKernel(Class<?> generated, String name, List<String> signatures) {
    Resources resources = new Resources(generated);
    String bare = bare(name);
    try {
      NativeModule module = NativeModule.find(resources, Layout.KERNEL, bare);
      NativesManifest manifest = onlyFatbin(module, bare);
      if (manifest == null) {
        manifest = choose(module, NativeFile.Kind.KERNEL, bare).ranked.get(0);
      }
      RecordedSignatures.check(resources, module, manifest, bare, signatures);
    } catch (IOException | IllegalArgumentException e) {
      throw failure(name, e);
    }
  }

  /** The manifest of a kernel that leaves nothing to choose, so that the GPU need not be asked. */
  private static @Nullable NativesManifest onlyFatbin(NativeModule module, String name)
      throws IOException {
    if (System.getProperty("cuda.variant") != null) {
      return null;
    }
    List<NativesManifest> manifests = module.manifests(null, false);
    if (module.hasLibraries()) {
      manifests.addAll(module.manifests(host(module), false));
    }
    NativesManifest only = null;
    for (NativesManifest manifest : manifests) {
      for (NativeFile file : manifest.find(NativeFile.Kind.KERNEL, name)) {
        if (!file.fileName().endsWith(".fatbin")
            || !module.accepts(manifest)
            || (only != null && !only.variant().equals(manifest.variant()))) {
          return null;
        }
        only = only == null ? manifest : only;
      }
    }
    return only;
  }

  /**
   * Returns a flattened source for a run-time compiler.
   *
   * @param lookup {@code MethodHandles.lookup()}
   * @param path the file's path under {@code src/main/kernels}, with its extension
   * @return the text, and the means to map a compiler's log
   * @throws UnsatisfiedLinkError if there is no such source
   */
  public static KernelSource source(MethodHandles.Lookup lookup, String path) {
    Resources resources = new Resources(lookup.lookupClass());
    try {
      String module = NativeModule.find(resources, Layout.SOURCE, path).folder();
      return new KernelSource(
          new String(Streams.readAll(resources.open(Layout.source(module, path))), UTF_8),
          Fields.read(resources.open(Layout.sourceMap(module, path))));
    } catch (IOException | IllegalArgumentException e) {
      throw failure(path, e);
    }
  }

  /**
   * Files are listed oldest architecture first: takes the newest of those that run on the most
   * GPUs.
   */
  private static NativeFile bestFile(
      NativesManifest manifest, String name, @Nullable Driver driver) {
    List<NativeFile> files = manifest.find(NativeFile.Kind.KERNEL, name);
    Version cuda = manifest.cudaVersion();
    NativeFile best = files.get(0);
    if (driver == null || cuda == null) {
      return best;
    }
    int most = 1;
    for (NativeFile file : files) {
      int count = 0;
      for (int gpu : driver.gpus()) {
        for (Architecture architecture : file.architectures()) {
          count += GpuSupport.runs(architecture, cuda, driver, gpu) ? 1 : 0;
        }
      }
      if (count >= most) {
        best = file;
        most = count;
      }
    }
    return best;
  }

  private static VariantChoice choose(NativeModule module, NativeFile.Kind kind, String name)
      throws IOException {
    String forced = flavor(System.getProperty("cuda.variant", ""));
    return VariantChoice.make(
        new VariantChoice.Request(
            module, kind, name, host(module), forced, forced == null ? Installed.SEARCH : null));
  }

  private static @Nullable Platform host(NativeModule module) throws IOException {
    List<Platform> hosts = HostPlatform.candidates();
    if (hosts.size() > 1
        && module.manifests(hosts.get(0)).isEmpty()
        && !module.manifests(hosts.get(1)).isEmpty()) {
      return hosts.get(1);
    }
    return hosts.isEmpty() ? null : hosts.get(0);
  }

  static @Nullable String flavor(String typed) {
    String text = typed.trim().toLowerCase(Locale.ROOT);
    if (text.isEmpty()) {
      return null;
    }
    if (text.endsWith("cpu") || text.equals("none")) {
      return "cpu";
    }
    try {
      return "cuda"
          + Version.parse(text.contains("cuda") ? text.substring(text.indexOf("cuda") + 4) : text)
              .major();
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "cuda.variant is " + typed + "; give cpu, or a CUDA major such as cuda12", e);
    }
  }

  private static UnsatisfiedLinkError failure(String name, Exception cause) {
    UnsatisfiedLinkError error =
        new UnsatisfiedLinkError("Cannot load " + name + ": " + cause.getMessage());
    error.initCause(cause);
    return error;
  }
}
