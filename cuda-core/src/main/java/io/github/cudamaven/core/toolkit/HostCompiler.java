package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A C++ compiler for host code.
 *
 * @param version for MSVC, its _MSC_VER
 * @param target null if it builds for none of our platforms
 * @param environment what it needs on top of the sealed environment
 * @param linkerWritesDepfile whether its linker knows --dependency-file, as those since 2020 do
 * @param specs GCC specs that take conda's RPATH out of a link, or empty
 */
public record HostCompiler(
    Family family,
    Path path,
    Version version,
    @Nullable Platform target,
    String identity,
    List<Path> libraryFolders,
    Map<String, String> environment,
    boolean linkerWritesDepfile,
    String specs) {
  /** The compilers that nvcc works with, and MinGW. */
  public enum Family {
    GCC,
    CLANG,
    MSVC
  }

  public boolean isMsvc() {
    return family == Family.MSVC;
  }

  public boolean isMinGw() {
    return !isMsvc() && target == Platform.WINDOWS_X86_64;
  }

  /** Whether it is a Mac's own, which finds Apple's SDK and linker by itself. */
  public boolean isApples() {
    return target != null && target.isMac();
  }

  /** Any clang builds for both kinds of Mac, when it is told to. */
  public boolean buildsFor(Platform platform) {
    return target == platform || (platform.isMac() && family == Family.CLANG);
  }

  /** conda's compilers bring a libstdc++ that users' systems lack. */
  public boolean isConda() {
    return Disk.name(Disk.real(path)).contains("-conda-");
  }

  /** Why a toolkit's nvcc would refuse it; null if it would not. */
  public @Nullable String unsupportedBy(Toolkit toolkit) {
    Toolkit.CompilerLimits limits = toolkit.limits();
    if (isMinGw()) {
      return "nvcc on Windows works with MSVC only";
    }
    int newest =
        switch (family) {
          case GCC -> limits.newestGcc();
          case CLANG -> limits.newestClang();
          case MSVC -> limits.newestMsvc();
        };
    boolean fits =
        (newest == 0 || version.major() <= newest)
            && (!isMsvc() || version.major() >= limits.oldestMsvc());
    if (fits) {
      return null;
    }
    String from = isMsvc() ? limits.oldestMsvc() + " to " : "up to ";
    return "CUDA " + toolkit.version().release() + " supports " + name() + " " + from + newest;
  }

  private String name() {
    return switch (family) {
      case GCC -> isMinGw() ? "MinGW g++" : "g++";
      case CLANG -> "clang++";
      case MSVC -> "MSVC";
    };
  }

  @Override
  public String toString() {
    return name() + " " + version;
  }
}
