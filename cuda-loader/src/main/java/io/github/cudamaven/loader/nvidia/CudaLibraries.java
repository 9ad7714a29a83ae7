package io.github.cudamaven.loader.nvidia;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Tells NVIDIA's libraries from others by their whole names: libcublas_utils.so is not one. */
public final class CudaLibraries {
  private static final String TOOLKIT =
      " cudart cudadevrt culibos cublas cublaslt cublas_device cufft cufftw cufile cufile_rdma"
          + " curand cusolver cusolvermg cusolver_lapack cusolver_metis cusparse cupti nppc nppi"
          + " nppial nppicc nppicom nppidei nppif nppig nppim nppist nppisu nppitc npps nvblas"
          + " nvfatbin nvjitlink nvjpeg nvptxcompiler nvrtc nvrtc-builtins nvtoolsext nvtx3interop"
          + " nvvm ";
  private static final String ADD_ONS =
      " cudnn cudnn_adv cudnn_cnn cudnn_ops cudnn_graph cudnn_heuristic cudnn_engines_precompiled"
          + " cudnn_engines_runtime_compiled cudnn_engines_tensor_ir nccl cutensor cutensormg"
          + " cutensornet custatevec cusparselt cublasmp cusolvermp cufftmp cudss nvjpeg2k nvtiff"
          + " nvimgcodec nvshmem_host nvinfer nvinfer_plugin nvinfer_vc_plugin nvinfer_lean"
          + " nvinfer_dispatch nvonnxparser nvparsers mathdx nvcomp nvcomp_cpu"
          + " nvcomp_bitcomp nvcomp_gdeflate nvcomp_gdeflate_cpu ";
  private static final String DRIVER =
      " cuda nvcuda nvidia-ml nvml nvcuvid nvidia-encode nvencodeapi nvencodeapi64 nvoptix ";

  // Static libraries, and the two halves of each library of cuDNN 8.
  private static final String[] ENDINGS = {
    "_nocallback", "_v9", "_v8", "_static", "_infer", "_train"
  };

  private static final String BUILDER_RESOURCE = "nvinfer_builder_resource";

  private static final String[] PARTS_OF_SEVERAL = {
    "cublas", "cufft", "cufile", "cusolver", "npp", "nvrtc", "cudnn"
  };

  private CudaLibraries() {}

  public static boolean isNvidias(String name) {
    return isToolkit(name) || isAddOn(name) || isDriver(name);
  }

  /** Whether the toolkit provides it. Takes libcublas.so.12, cublas64_12.dll or cublas. */
  public static boolean isToolkit(String name) {
    return TOOLKIT.contains(word(name));
  }

  /** Whether it is one of NVIDIA's that is installed apart from the toolkit. */
  public static boolean isAddOn(String name) {
    String word = word(name);
    return ADD_ONS.contains(word) || isPartOfCudnn(name) || word.startsWith(" " + BUILDER_RESOURCE);
  }

  /** Releases keep adding parts. A project's own libcudnn_jni.so has no version in its name. */
  private static boolean isPartOfCudnn(String name) {
    return name.contains("cudnn_")
        && name.matches("libcudnn_\\w+\\.so\\.\\d[\\d.]*|cudnn_\\w+64_\\d+\\.dll");
  }

  public static boolean isDriver(String name) {
    return DRIVER.contains(word(name));
  }

  /** Whether it is one of NVIDIA's that does not come with the driver. */
  public static boolean isRedistributable(String name) {
    return isToolkit(name) || isAddOn(name);
  }

  /**
   * Its name without a version or an ending for static libraries: cublaslt for cublasLt64_12.dll.
   */
  public static String base(String name) {
    return word(name).trim();
  }

  /**
   * The part of the toolkit that it comes in, whose libraries have one version: cublas for
   * cublasLt.
   */
  public static String part(String name) {
    String base = base(name);
    for (String part : PARTS_OF_SEVERAL) {
      if (base.startsWith(part) && (part.equals("cudnn") || !isAddOn(name))) {
        return part;
      }
    }
    return base.equals("nvblas") ? "cublas" : base.startsWith(BUILDER_RESOURCE) ? "nvinfer" : base;
  }

  /** What a library opens of other parts, by their bases. */
  public static List<String> opened(String library) {
    switch (base(library)) {
      case "cudnn":
      case "cudnn_graph":
        return Arrays.asList("nvrtc", "cublaslt");
      case "cufft":
        return Arrays.asList("nvrtc", "nvjitlink");
      case "cublaslt":
        return Arrays.asList("nvrtc");
      default:
        return Collections.emptyList();
    }
  }

  public static boolean opensOthers(String library) {
    return !opened(library).isEmpty() || base(library).matches("nvrtc|nvinfer");
  }

  /** Whether one library opens another as it runs, which its tables do not show. */
  public static boolean opens(String library, String other) {
    String base = base(library);
    String wanted = base(other);
    if (other.contains(".alt")
        || other.contains("_static")
        || wanted.equals(base)
        || !isRunTimeName(other)) {
      return false;
    }
    switch (base) {
      case "nvrtc":
        return wanted.equals("nvrtc-builtins");
      case "nvinfer":
        // On Linux, those with _win are only for building engines for Windows.
        return wanted.startsWith(BUILDER_RESOURCE) && !wanted.contains("_win");
      case "cudnn":
        return wanted.startsWith("cudnn_") || opened(library).contains(wanted);
      case "cudnn_graph":
        return wanted.matches("cudnn_(?!adv|cnn|ops)\\w+") || opened(library).contains(wanted);
      default:
        return opened(library).contains(wanted);
    }
  }

  /** The names of the libraries of other parts that one opens, under a CUDA major. */
  public static List<String> openedElsewhere(String library, int cuda) {
    // Before CUDA 12, only cuDNN did.
    if (cuda < 12 && !part(library).equals("cudnn")) {
      return new ArrayList<>();
    }
    boolean dll = library.endsWith(".dll");
    List<String> names = new ArrayList<>();
    for (String base : opened(library)) {
      if (base.equals("cublaslt")) {
        names.add(dll ? "cublasLt64_" + cuda + ".dll" : "libcublasLt.so." + cuda);
      } else if (base.equals("nvjitlink")) {
        names.add(dll ? "nvJitLink_" + cuda + "0_0.dll" : "libnvJitLink.so." + cuda);
      } else if (cuda == 11) {
        names.add(dll ? "nvrtc64_112_0.dll" : "libnvrtc.so.11.2");
      } else {
        names.add(dll ? "nvrtc64_" + cuda + "0_0.dll" : "libnvrtc.so." + cuda);
      }
    }
    return names;
  }

  /**
   * Whether a library that another opens is to be loaded first, so that it is found by its name.
   * TensorRT's builder resources take gigabytes, and are found only as files beside it.
   */
  public static boolean isLoadedAhead(String name) {
    return !base(name).startsWith(BUILDER_RESOURCE);
  }

  /**
   * Not libcudnn_ops.so, which is for the linker, or libcudnn_ops.so.9.1.0, which a link leads to.
   */
  public static boolean isRunTimeName(String name) {
    String version =
        name.contains("builtins") || name.startsWith("libnvrtc.so.11") ? "\\d+\\.\\d+" : "\\d+";
    return name.matches(
        ".*(\\.so\\." + (name.contains(BUILDER_RESOURCE) ? "[\\d.]+" : version) + "|\\.dll)");
  }

  /** The name in lower case, without "lib" and extensions. */
  public static String stem(String name) {
    int dot = name.indexOf('.');
    return name.substring(name.startsWith("lib") ? 3 : 0, dot < 0 ? name.length() : dot)
        .toLowerCase(Locale.ROOT);
  }

  /** The stem between spaces, without a DLL's version or the ending of a static library. */
  private static String word(String name) {
    String stem = stem(name);
    boolean dll = name.toLowerCase(Locale.ROOT).endsWith(".dll");
    while (dll && !stem.isEmpty() && "0123456789_".indexOf(stem.charAt(stem.length() - 1)) >= 0) {
      stem = stem.substring(0, stem.length() - 1);
    }
    for (String ending : ENDINGS) {
      stem = stem.endsWith(ending) ? stem.substring(0, stem.length() - ending.length()) : stem;
    }
    return " " + stem + " ";
  }
}
