package io.github.cudamaven.loader.nvidia;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Tells NVIDIA's libraries from others by their file names. */
public final class CudaLibraries {
  private static final String[] TOOLKIT = {
    "cudart",
    "cudadevrt",
    "culibos",
    "cublas",
    "cufft",
    "cufile",
    "curand",
    "cusolver",
    "cusparse",
    "cupti",
    "npp",
    "nvblas",
    "nvfatbin",
    "nvjitlink",
    "nvjpeg",
    "nvptxcompiler",
    "nvrtc",
    "nvtoolsext",
    "nvvm"
  };
  private static final String[] ADD_ONS = {
    "cudnn", "nccl", "cutensor", "cusparselt", "cublasmp", "cusolvermp", "cufftmp", "nvjpeg2k"
  };
  private static final List<String> DRIVER =
      Arrays.asList(
          "cuda",
          "nvcuda",
          "nvidia-ml",
          "nvml",
          "nvcuvid",
          "nvidia-encode",
          "nvencodeapi64",
          "nvoptix");

  private CudaLibraries() {}

  /** Whether the toolkit provides it. Takes libcublas.so.12, cublas64_12.dll or cublas. */
  public static boolean isToolkit(String name) {
    return startsWithAny(name, TOOLKIT) && !isAddOn(name);
  }

  /** Whether it is one of NVIDIA's that is installed apart from the toolkit. */
  public static boolean isAddOn(String name) {
    return startsWithAny(name, ADD_ONS);
  }

  public static boolean isDriver(String name) {
    return DRIVER.contains(stem(name));
  }

  /** The name in lower case, without "lib" and extensions. */
  public static String stem(String name) {
    int dot = name.indexOf('.');
    return name.substring(name.startsWith("lib") ? 3 : 0, dot < 0 ? name.length() : dot)
        .toLowerCase(Locale.ROOT);
  }

  private static boolean startsWithAny(String name, String[] prefixes) {
    String stem = stem(name);
    for (String prefix : prefixes) {
      if (stem.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
