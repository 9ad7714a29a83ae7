package io.github.cudamaven.core;

/** Java sources that tests compile and run. */
public final class Programs {
  /** Prints its variant and value; with an argument, what tryLoad says. */
  public static final String LIB =
      """
      import io.github.cudamaven.loader.*;
      public class Lib {
        static native int value();
        public static LoadedLibrary load() { return CudaLoader.load(java.lang.invoke.MethodHandles.lookup(), "x"); }
        public static void main(String[] args) throws Exception {
          if (args.length == 0) { System.out.println(load().variant() + " " + value()); return; }
          CudaLoader.tryLoad(java.lang.invoke.MethodHandles.lookup(), "x");
          LoadResult result = CudaLoader.tryLoad(java.lang.invoke.MethodHandles.lookup(), "x");
          System.out.println("gpu=" + CudaLoader.hasGpu() + " cuda=" + result.isCuda()
              + (result.isLoaded() ? " value=" + value() : " not loaded") + ": " + result.reason());
          java.nio.file.Path maps = java.nio.file.Paths.get("/proc/self/maps");
          if (java.nio.file.Files.exists(maps)) java.nio.file.Files.readAllLines(maps).stream()
              .filter(line -> line.matches(".* r-xp .*/lib(cu|nv).*"))
              .forEach(line -> System.out.println("mapped " + line.substring(line.indexOf('/'))));
        }
      }
      """;

  /**
   * Loads the class Lib from each class path in turn, or a library by its path, and prints the
   * values.
   */
  public static final String SIDE_BY_SIDE =
      """
      import java.net.*; import java.util.*;
      public class SideBySide { public static void main(String[] args) throws Exception {
        List<Object> kept = new ArrayList<>();
        for (String argument : args) {
          if (argument.endsWith(".so")) { System.load(argument); continue; }
          List<URL> urls = new ArrayList<>();
          for (String path : argument.split(java.io.File.pathSeparator)) urls.add(new java.io.File(path).toURI().toURL());
          ClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]), null);
          kept.add(loader);
          loader.loadClass("Lib").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
      } } }
      """;

  /** Loads the library that its argument names, and then runs Lib. */
  public static final String FIRST =
      """
      public class First {
        public static void main(String[] a) throws Exception { System.load(a[0]); Lib.main(a); }
      }
      """;

  public static final String CUB_AND_HALF =
      """
      #include <cuda_runtime.h>
      #include <cuda_fp16.h>
      #include <cuda_bf16.h>
      #include <cooperative_groups.h>
      #include <cub/block/block_reduce.cuh>
      __global__ void total(const __half* values, float* sum) {
        using Reduce = cub::BlockReduce<float, 128>;
        __shared__ Reduce::TempStorage storage;
        float all = Reduce(storage).Sum(__half2float(values[threadIdx.x]));
        if (cooperative_groups::this_thread_block().thread_rank() == 0) *sum = all;
      }
      """;

  private Programs() {}
}
