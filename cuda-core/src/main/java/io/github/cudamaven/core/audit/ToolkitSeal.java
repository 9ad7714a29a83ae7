package io.github.cudamaven.core.audit;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Confirms, from what the compilers and the linker say they read, that nothing came from another
 * toolkit.
 */
public final class ToolkitSeal {
  // A folder such as /usr/include holds a toolkit's headers among many others.
  private static final Pattern CUDA_HEADER =
      Pattern.compile(
          "(cuda|cublas|cufft|cufile|curand|cusolver|cusparse|cupti|npp|nvrtc|nvjpeg|nvJitLink|nvPTX|cooperative_groups|(driver|vector|library)_types|(cccl|crt|cub|thrust|nv)/).*");
  private static final int MAX_DEPTH = 6;

  private final List<Path> ownHeaders;
  private final Toolkit toolkit;
  private final Map<Path, Optional<Path>> foreignRoots = new HashMap<>();

  public ToolkitSeal(Toolkit toolkit) {
    this.toolkit = toolkit;
    ownHeaders = toolkit.header("cuda_runtime_api.h").map(Disk::real).stream().toList();
  }

  /** Relative names start at {@code folder}. Libraries in {@code generated} are the build's own. */
  public void check(Set<String> filesRead, Path folder, Path generated, Findings findings) {
    Map<Path, Path> firstByFolder = new TreeMap<>();
    for (String name : filesRead) {
      Path file = folder.resolve(name);
      if (!name.matches(".*\\.(a|lib|so(\\.\\d+)*)")) {
        foreignRoot(Disk.parent(file))
            .filter(root -> CUDA_HEADER.matcher(Disk.portable(root.relativize(file))).matches())
            .ifPresent(root -> firstByFolder.putIfAbsent(root, file));
      } else if (CudaLibraries.isToolkit(Disk.name(file))
          && !file.startsWith(generated)
          && !isOwnLibrary(file)) {
        firstByFolder.putIfAbsent(Disk.parent(file), file);
      }
    }
    for (Path file : firstByFolder.values()) {
      findings
          .about(Disk.portable(file.normalize()), Disk.name(file))
          .error(
              Rule.CUDA_VERSION,
              "the build read %s, which is not of %s (%s). Remove the include or library folder"
                  + " that leads there, or choose that toolkit with %s.",
              file.normalize(),
              toolkit,
              toolkit.home(),
              Option.CUDA_HOME.flag());
    }
  }

  /** Refuses another toolkit's include folder before a compiler can trip over it. */
  public void checkFolders(List<Path> includeFolders, Findings findings) {
    for (Path folder : includeFolders) {
      if (foreignRoot(folder).equals(Optional.of(folder))
          && !Disk.exists(folder.resolve("stdio.h"))) {
        findings
            .about(Disk.portable(folder))
            .error(
                Rule.CUDA_VERSION,
                "the include folder %s holds the headers of another toolkit than %s (%s). Remove"
                    + " it: the chosen toolkit's headers are always on the path.",
                folder,
                toolkit,
                toolkit.home());
      }
    }
  }

  private boolean isOwnLibrary(Path file) {
    return toolkit.libraryFolders().stream()
        .anyMatch(folder -> Disk.real(folder.resolve(Disk.name(file))).equals(Disk.real(file)));
  }

  /** The include folder of another toolkit that this folder is in. */
  private Optional<Path> foreignRoot(Path folder) {
    return foreignRoots.computeIfAbsent(folder, this::findForeignRoot);
  }

  private Optional<Path> findForeignRoot(Path folder) {
    return Stream.iterate(folder, Objects::nonNull, Path::getParent)
        .limit(MAX_DEPTH)
        .filter(each -> Disk.exists(each.resolve("cuda_runtime_api.h")) && !each.endsWith(".."))
        .findFirst()
        .filter(root -> !ownHeaders.contains(Disk.real(root.resolve("cuda_runtime_api.h"))));
  }
}
