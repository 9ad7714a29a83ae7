package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.archive.Redistrib;
import io.github.cudamaven.core.archive.RemoteArchive;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which of NVIDIA's archives make up a toolkit. Their names and their split differ by release. */
final class ArchiveParts {
  private static final List<String> COMPILER = List.of("cuda_nvcc", "cuda_cudart");
  // CUDA 13 moved two parts out of cuda_nvcc, and 13.3 renamed CCCL, which cuda_fp16.h needs.
  private static final List<String> WHERE_APART =
      List.of("cuda_crt", "libnvvm", "cuda_cccl", "cccl", "cuda_profiler_api");

  private ArchiveParts() {}

  static List<RemoteArchive> of(Redistrib manifest, String platform, Needs needs) {
    List<String> required = new ArrayList<>(COMPILER);
    List<String> optional = new ArrayList<>(WHERE_APART);
    for (Map.Entry<Component, Boolean> needed : needs.parts().entrySet()) {
      Component part = needed.getKey();
      switch (part) {
        case CCCL, CUDART, NVVM -> {}
        case CULIBOS -> optional.add("cuda_culibos");
        case CUPTI, NVRTC, NVTX -> required.add("cuda_" + part.id());
        case NVML -> required.add("cuda_nvml_dev");
        case CUSOLVER -> required.addAll(List.of("libcusolver", "libcublas", "libcusparse"));
        default -> required.add("lib" + part.id());
      }
      if (part == Component.CUSOLVER || part == Component.CUSPARSE) {
        optional.add("libnvjitlink");
      }
      if (needed.getValue() && (part == Component.NVRTC || part == Component.NVJITLINK)) {
        optional.add("libnvptxcompiler");
      }
    }
    needs
        .opened()
        .forEach(part -> optional.add((part == Component.NVRTC ? "cuda_" : "lib") + part.id()));
    Set<RemoteArchive> all = new LinkedHashSet<>();
    for (String name : required) {
      all.add(manifest.find(name, platform).orElseThrow(() -> lacking(manifest, name, platform)));
    }
    optional.forEach(name -> manifest.find(name, platform).ifPresent(all::add));
    return List.copyOf(all);
  }

  private static CudaException lacking(Redistrib manifest, String name, String platform) {
    return CudaException.of(
        "NVIDIA's archives of CUDA %s have no %s for %s. Choose another version with %s, or install"
            + " a toolkit yourself.",
        manifest.version, name, platform, Option.CUDA_VERSION.flag());
  }
}
