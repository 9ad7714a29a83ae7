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

  /** The same toolkit with the headers and libraries of another platform, if it has them. */
  public Optional<Toolkit> crossFor(Platform platform) {
    List<Path> libraries = new ArrayList<>();
    List<Path> includes = includeFolders;
    String machine = platform == Platform.LINUX_AARCH64 ? "aarch64" : "x86_64";
    for (String name :
        platform == Platform.LINUX_AARCH64 ? List.of("sbsa", machine) : List.of(machine)) {
      Path target = home.resolve("targets/" + name + "-linux");
      if (libraries.isEmpty() && Disk.exists(target.resolve("lib/libcudart_static.a"))) {
        libraries.add(target.resolve("lib"));
        includes =
            Disk.isFolder(target.resolve("include"))
                ? List.of(target.resolve("include"), target.resolve("include/cccl"))
                : includes;
      }
    }
    Path debian = home.resolve("lib/" + machine + "-linux-gnu");
    if (libraries.isEmpty() && Disk.exists(debian.resolve("libcudart_static.a"))) {
      libraries.add(debian);
    }
    if (libraries.isEmpty() || platform.isWindows()) {
      return Optional.empty();
    }
    libraries.add(libraries.get(0).resolve("stubs"));
    return Optional.of(
        new Toolkit(origin, nvcc, home, version, identity, includes, libraries, targets, limits));
  }

  public Optional<Path> library(String fileName) {
    return Disk.find(libraryFolders, fileName);
  }

  /** The file to link for a library's name. Wheels have libcudart.so.13 with no libcudart.so. */
  public Optional<Path> linkable(String name) {
    String bare = name.replaceFirst("^lib(.+)\\.(a|so[.\\d]*)$|\\.lib$", "$1");
    return Stream.concat(
            Stream.of("lib" + bare + ".so", "lib" + bare + ".a", bare + ".lib")
                .flatMap(file -> library(file).stream()),
            libraryFolders.stream()
                .flatMap(
                    folder ->
                        Disk.children(folder, file -> file.startsWith("lib" + bare + ".so."))
                            .stream()))
        .findFirst();
  }

  /** The include folders that nvcc does not search by itself. */
  public List<Path> extraIncludeFolders() {
    return includeFolders.stream()
        .filter(
            folder ->
                !folder.endsWith("cccl") && !Disk.exists(folder.resolve("cuda_runtime_api.h")))
        .toList();
  }

  /** The parts that it has, each with its version where that shows. */
  public List<String> libraries() {
    List<String> parts = new ArrayList<>();
    for (Component part : Component.values()) {
      if (part != Component.CUDART && part.isIn(this)) {
        String name =
            part == Component.NVJITLINK ? "nvJitLink" : part == Component.NPP ? "nppc" : part.id();
        parts.add(
            part.id()
                + sharedLibrary(name).map(Toolkit::versionOf).orElse("")
                + (linkable(name + "_static").isPresent() ? " (and static)" : ""));
      }
    }
    return parts;
  }

  private Optional<Path> sharedLibrary(String name) {
    return runtimeFolders().stream()
        .filter(folder -> !folder.endsWith("stubs"))
        .flatMap(
            folder ->
                Disk.children(
                    folder,
                    file ->
                        CudaLibraries.isRunTimeName(file)
                            && CudaLibraries.base(file).equalsIgnoreCase(name))
                    .stream())
        .findFirst();
  }

  private static String versionOf(Path library) {
    try {
      Version version = LibraryVersion.of(library.toFile());
      return version == null ? "" : " " + version;
    } catch (IOException e) {
      return " (damaged)";
    }
  }

  public Optional<Path> header(String name) {
    return Disk.find(includeFolders, name);
  }

  /** Where its shared libraries are at run time. On Windows, that is not where they are linked. */
  public List<Path> runtimeFolders() {
    return Stream.concat(
            libraryFolders.stream(),
            Stream.concat(ToolkitLayout.FOLDERS.stream(), ToolkitLayout.RARE_FOLDERS.stream())
                .map(home::resolve))
        .toList();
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
