package io.github.cudamaven.core.project;

import io.github.cudamaven.core.toolkit.HostCompiler;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One variant with the tools that build it.
 *
 * @param toolkit null in a CPU-only build
 * @param architecturesNamed whether the user chose them, so that a CMake project may not choose
 *     others
 * @param compilers gives the host compiler that a library names, or the module's for null
 */
public record Target(
    Project project,
    Variant variant,
    Platform platform,
    @Nullable Toolkit toolkit,
    List<Architecture> architectures,
    boolean architecturesNamed,
    Function<@Nullable String, HostCompiler> compilers,
    Options options) {
  /** Optimised, or with debug information for host and device. */
  public enum BuildType {
    RELEASE,
    DEBUG
  }

  /** How cudart is linked. */
  public enum CudaRuntime {
    STATIC,
    SHARED,
    NONE
  }

  /** What all variants of a run share. {@code launcher} is empty, or one program. */
  public record Options(
      BuildType buildType,
      CudaRuntime runtime,
      @Nullable Version maxGlibc,
      List<String> launcher,
      Naming naming) {}

  public Path workFolder() {
    return project.workFolder().resolve(variant.toString());
  }

  public HostCompiler compiler() {
    return compilers.apply(null);
  }

  public boolean isDebug() {
    return options.buildType() == BuildType.DEBUG;
  }

  /**
   * Whether libstdc++ goes into the library, because users' systems may have an older one or none.
   */
  public boolean linksStaticCxx(HostCompiler compiler) {
    return compiler.isConda() || compiler.isMinGw() || options.maxGlibc() != null;
  }
}
