package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A part of CUDA that is installed on its own, so that a toolkit may lack it. */
public enum Component {
  CCCL("CCCL", "cub/cub.cuh", "(cub|thrust|cuda/std)/.*", "cuda-cccl"),
  CUBLAS("cuBLAS", "cublas_v2.h", "(cublas(Lt|Xt|_api|_v2)?|nvblas)\\.h", "libcublas-dev"),
  CUDART("the CUDA runtime", "cuda_runtime_api.h", "", "cuda-cudart-dev"),
  CUFFT("cuFFT", "cufft.h", "(cufft(Xt|w)?|cudalibxt)\\.h", "libcufft-dev"),
  CUFILE("cuFile", "cufile.h", "", "libcufile-dev"),
  CULIBOS("culibos", "", "", "cuda-culibos-static"),
  CUPTI("CUPTI", "cupti.h", "cupti\\w*\\.h", "cuda-cupti-dev"),
  CURAND("cuRAND", "curand.h", "curand\\w*\\.h", "libcurand-dev"),
  CUSOLVER("cuSOLVER", "cusolverDn.h", "cusolver(Dn|Sp|Rf|Mg|_common)\\w*\\.h", "libcusolver-dev"),
  CUSPARSE("cuSPARSE", "cusparse.h", "cusparse_v2\\.h", "libcusparse-dev"),
  NPP("NPP", "npp.h", "npp(core|defs|[is](_\\w+)?)\\.h", "libnpp-dev"),
  NVFATBIN("nvFatbin", "nvFatbin.h", "", "libnvfatbin-dev"),
  NVJITLINK("nvJitLink", "nvJitLink.h", "", "libnvjitlink-dev"),
  NVJPEG("nvJPEG", "nvjpeg.h", "", "libnvjpeg-dev"),
  NVML("NVML", "nvml.h", "", "cuda-nvml-dev"),
  NVRTC("NVRTC", "nvrtc.h", "", "cuda-nvrtc-dev"),
  NVTX("NVTX", "nvtx3/nvToolsExt.h", "nvtx3/.*|nvToolsExt\\w*\\.h", "cuda-nvtx-dev"),
  NVVM("NVVM", "nvvm.h", "", "cuda-nvvm-impl"),
  CUDNN("cuDNN", "cudnn.h", "cudnn_(?!frontend)\\w+\\.h", "libcudnn-dev"),
  CUTENSOR("cuTENSOR", "cutensor.h", "", "cutensor"),
  NCCL("NCCL", "nccl.h", "", "nccl");

  private final String title;
  private final String header;
  private final String otherHeaders;
  private final String condaPackage;

  Component(String title, String header, String otherHeaders, String condaPackage) {
    this.title = title;
    this.header = header;
    this.otherHeaders = otherHeaders;
    this.condaPackage = condaPackage;
  }

  /**
   * Takes its own name, a library's or a package's: nvtx, cuBLAS, cublasLt_static, cuda-nvtx-dev.
   */
  public static Optional<Component> named(String typed) {
    String lower = typed.toLowerCase(Locale.ROOT);
    String name =
        CudaLibraries.part(lower.replaceAll("^cuda[-_]|-(dev|devel|static)(-[\\d-]+)?$", ""));
    return withName(lower).or(() -> withName(name));
  }

  private static Optional<Component> withName(String name) {
    return switch (name) {
      case "cub", "thrust", "libcu++" -> Optional.of(CCCL);
      case "nvidia-ml" -> Optional.of(NVML);
      case "nvtoolsext", "nvtx3", "nvtx3interop" -> Optional.of(NVTX);
      default -> Arrays.stream(values()).filter(each -> each.id().equals(name)).findFirst();
    };
  }

  /** Empty for a library that is not NVIDIA's, or that every toolkit has. */
  public static Optional<Component> ofLibrary(String name) {
    return CudaLibraries.isNvidias(name)
        ? named(name).filter(part -> part != CUDART)
        : Optional.empty();
  }

  public static Optional<Component> ofHeader(String name) {
    return Arrays.stream(values())
        .filter(each -> name.equals(each.header) || name.matches(each.otherHeaders))
        .filter(each -> !name.isEmpty())
        .findFirst();
  }

  /** As it is written in the components option. */
  public String id() {
    return UserInput.label(this);
  }

  String header() {
    return header;
  }

  /** Whether NVIDIA ships it apart from the toolkit. */
  public boolean isAddOn() {
    return CudaLibraries.isAddOn(id());
  }

  public boolean isIn(Toolkit toolkit) {
    return this == CULIBOS
        ? toolkit.library("libculibos.a").isPresent()
        : toolkit.header(header).isPresent();
  }

  /** Its packages on conda-forge. */
  List<String> condaPackages(boolean withStatic) {
    boolean hasStatic =
        condaPackage.endsWith("-dev") && this != NVML && this != NVTX && this != CUDNN;
    return withStatic && hasStatic
        ? List.of(condaPackage, condaPackage.replace("-dev", "-static"))
        : List.of(condaPackage);
  }

  /** How to get it, as sentences. */
  public String advice(Toolkit toolkit, boolean asStatic) {
    String release = toolkit.packageSuffix();
    String nvidia =
        switch (this) {
          case CUDNN -> "libcudnn9-dev-cuda-" + toolkit.version().major();
          case CUTENSOR, NCCL -> "lib" + id() + "-dev";
          case CULIBOS -> "cuda-culibos-dev-" + release;
          case NVTX, NVVM -> "cuda-" + id() + "-" + release;
          default -> condaPackage + "-" + release;
        };
    String conda = String.join(" and ", condaPackages(asStatic));
    return String.format(
        "Install %s there (NVIDIA's apt package %s; conda-forge's %s), choose a toolkit that has it"
            + " with %s, or have one installed with %s",
        title, nvidia, conda, Option.CUDA_HOME.flag(), Option.PROVISION.flag());
  }

  @Override
  public String toString() {
    return title;
  }
}
