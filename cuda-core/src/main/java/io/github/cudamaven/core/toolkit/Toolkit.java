package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.nvrtc.NvrtcCall;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import io.github.cudamaven.loader.nvidia.LibraryVersion;
import io.github.cudamaven.loader.nvidia.ToolkitLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A CUDA toolkit, as its own compiler describes it.
 *
 * @param origin where it was found, such as CUDA_PATH
 * @param nvcc or, in a folder that has nothing but NVRTC, that library
 * @param identity changes whenever its compiler does
 * @param targets the architectures that it compiles for, such as 90a
 */
public record Toolkit(
    String origin,
    Path nvcc,
    Path home,
    Version version,
    String identity,
    List<Path> includeFolders,
    List<Path> libraryFolders,
    List<String> targets,
    CompilerLimits limits) {

  /** The host compilers that crt/host_config.h accepts. Zero means no stated limit. */
  public record CompilerLimits(int newestGcc, int newestClang, int oldestMsvc, int newestMsvc) {}

  /** Where NVIDIA's installers put a Linux platform's headers and libraries. */
  static String targetFolder(Platform platform) {
    return platform == Platform.LINUX_AARCH64 ? "targets/sbsa-linux" : "targets/x86_64-linux";
  }

  /** The folders in which any kind of toolkit may have its shared libraries. */
  static Stream<Path> usualFolders(Path home) {
    return Stream.concat(ToolkitLayout.FOLDERS.stream(), ToolkitLayout.RARE_FOLDERS.stream())
        .map(home::resolve);
  }

  /** The same toolkit with the headers and libraries of another platform, if it has them. */
  public Optional<Toolkit> crossFor(Platform platform) {
    List<Path> places =
        List.of(
            home.resolve(targetFolder(platform)).resolve("lib"),
            home.resolve("targets/" + platform.arch() + "-linux/lib"),
            home.resolve("lib/" + platform.arch() + "-linux-gnu"));
    Path lib = Disk.find(places, "libcudart_static.a").map(Disk::parent).orElse(null);
    if (lib == null || platform.isWindows()) {
      return Optional.empty();
    }
    // Debian has one set of headers for all platforms.
    Path own = lib.resolveSibling("include");
    List<Path> includes =
        lib.endsWith("lib") && Disk.isFolder(own)
            ? List.of(own, own.resolve("cccl"))
            : includeFolders;
    List<Path> libraries = List.of(lib, lib.resolve("stubs"));
    return Optional.of(
        new Toolkit(origin, nvcc, home, version, identity, includes, libraries, targets, limits));
  }

  public Optional<Path> library(String fileName) {
    return Disk.find(libraryFolders, fileName);
  }

  /** The file to link for a library's name. */
  public Optional<Path> linkable(String name) {
    String bare = name.replaceFirst("^lib(.+)\\.(a|so[.\\d]*)$|\\.lib$", "$1");
    return linkable(
        libraryFolders, bare, List.of("lib" + bare + ".so", "lib" + bare + ".a", bare + ".lib"));
  }

  /** The first of a library's usual files. Wheels have libcudart.so.13 with no libcudart.so. */
  public static Optional<Path> linkable(List<Path> folders, String name, List<String> usual) {
    Predicate<String> versioned = file -> file.startsWith("lib" + name + ".so.");
    return Stream.concat(
            usual.stream().flatMap(file -> Disk.find(folders, file).stream()),
            folders.stream().flatMap(folder -> Disk.children(folder, versioned).stream()))
        .findFirst();
  }

  /** The include folders that nvcc does not search by itself. */
  public List<Path> extraIncludeFolders() {
    return includeFolders.stream()
        .filter(folder -> !folder.endsWith("cccl"))
        .filter(folder -> !Disk.exists(folder.resolve("cuda_runtime_api.h")))
        .toList();
  }

  /** The parts that it has, each with its version where that shows. */
  public List<String> libraries() {
    List<String> parts = new ArrayList<>();
    for (Component part : Component.values()) {
      if (part != Component.CUDART && part.isIn(this)) {
        String name =
            part == Component.NVJITLINK ? "nvJitLink" : part == Component.NPP ? "nppc" : part.id();
        String asStatic = linkable(name + "_static").isPresent() ? " (and static)" : "";
        parts.add(part.id() + sharedLibrary(name).map(Toolkit::versionOf).orElse("") + asStatic);
      }
    }
    return parts;
  }

  private Optional<Path> sharedLibrary(String name) {
    return runtimeFolders().stream()
        .filter(folder -> !folder.endsWith("stubs"))
        .flatMap(folder -> Disk.children(folder, CudaLibraries::isRunTimeName).stream())
        .filter(file -> CudaLibraries.base(Disk.name(file)).equalsIgnoreCase(name))
        .findFirst();
  }

  private static String versionOf(Path library) {
    try {
      Version version = LibraryVersion.of(Disk.forReading(library));
      return version == null ? "" : " " + version;
    } catch (IOException e) {
      return " (damaged)";
    }
  }

  /** What the names of NVIDIA's apt packages for it end with, such as 12-6. */
  public String packageSuffix() {
    return version.major() + "-" + version.minor();
  }

  public Optional<Path> header(String name) {
    return Disk.find(includeFolders, name);
  }

  /** Where its shared libraries are at run time. On Windows, that is not where they are linked. */
  public List<Path> runtimeFolders() {
    return Stream.concat(libraryFolders.stream(), usualFolders(home)).toList();
  }

  /** Its NVRTC for this machine, and not one for a platform that it cross-compiles for. */
  public Optional<NvrtcCall> nvrtc(Host host) {
    String foreign = host.platform() == Platform.LINUX_AARCH64 ? "x86_64" : "(sbsa|aarch64)";
    return NvrtcCall.find(
        host,
        runtimeFolders().stream()
            .filter(folder -> !Disk.portable(folder).matches(".*/" + foreign + "-linux(/lib|-gnu)"))
            .toList());
  }

  @Override
  public String toString() {
    return "CUDA " + version + " from " + origin;
  }
}
