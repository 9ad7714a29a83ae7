package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.nvidia.Driver;
import io.github.cudamaven.loader.nvidia.DriverTable;
import java.util.List;

/** Judges whether a driver and its GPUs can run some device code. */
final class GpuSupport {
  private GpuSupport() {}

  /**
   * Why the driver is too old for a CUDA release, or for code that needs a later branch; or null.
   */
  static @Nullable String driverProblem(Driver driver, Version cuda, int codeNeeds) {
    int oldest = DriverTable.oldestDriver(cuda, false);
    int branch = driver.version().major();
    if (oldest > 0 ? branch < oldest : driver.cuda().major() < cuda.major()) {
      String needed = oldest > 0 ? "driver " + oldest + " or later" : "a newer driver";
      return "CUDA " + cuda.major() + " needs " + needed + ", and this is " + driver.version();
    }
    return branch >= codeNeeds
        ? null
        : "its device code needs driver "
            + codeNeeds
            + " or later, and this is "
            + driver.version();
  }

  /** Why a GPU cannot run code of these architectures, or null. No device code fits every GPU. */
  static @Nullable String gpuProblem(
      Driver driver, int gpu, Version cuda, List<Architecture> architectures) {
    boolean ptxFits = false;
    for (Architecture architecture : architectures) {
      if (architecture.runsOn(gpu)) {
        if (!architecture.isPtx() || !cuda.release().isAfter(driver.cuda())) {
          return null;
        }
        ptxFits = true;
      }
    }
    if (ptxFits) {
      return "only its PTX fits the sm_"
          + gpu
          + " GPU, and driver "
          + driver.version()
          + " (CUDA "
          + driver.cuda()
          + ") cannot compile PTX from CUDA "
          + cuda.release()
          + "; update the driver, or build for sm_"
          + gpu;
    }
    return architectures.isEmpty()
        ? null
        : "it has "
            + architectures
            + ", none of which runs on the sm_"
            + gpu
            + " GPU; build it with "
            + gpu
            + " in <architectures>";
  }
}
