package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Observations;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.nvidia.Driver;
import io.github.cudamaven.loader.nvidia.DriverSearch;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the driver and the GPUs of a machine can run. */
public record Gpus(Host host) {
  // CUDA 13 dropped everything before Turing, and CUDA 12 dropped Kepler.
  private static final int OLDEST_IN_13 = 75;
  private static final int OLDEST_IN_12 = 50;

  /** The loader's search, so that both see the same GPUs. It runs nvidia-smi by itself. */
  public DriverSearch search() {
    Observations.miss("a question to the driver");
    return DriverSearch.of(host.root().toFile(), host.environment());
  }

  public List<Integer> architectures() {
    Driver driver = search().driver();
    return driver == null ? List.of() : driver.gpus();
  }

  /** The newest CUDA release whose code runs here; null if there is no limit. */
  @Nullable Version newestRelease() {
    Driver driver = search().driver();
    if (driver == null) {
      return null;
    }
    int oldest = driver.gpus().stream().min(Integer::compare).orElse(OLDEST_IN_13);
    Version last = oldest >= OLDEST_IN_12 ? Version.of(12, 9) : Version.of(11, 8);
    return oldest < OLDEST_IN_13 && driver.cuda().isAfter(last) ? last : driver.cuda();
  }

  /**
   * The versions to install: the one that is named or else any whose code runs here. Unlike PTX,
   * machine code runs on every driver of its major.
   */
  Predicate<Version> accepting(@Nullable Version named, boolean withPtx) {
    Version newest = named == null ? newestRelease() : null;
    if (newest == null) {
      return each -> named == null || each.startsWith(named);
    }
    return each -> withPtx ? !each.release().isAfter(newest) : each.major() <= newest.major();
  }
}
