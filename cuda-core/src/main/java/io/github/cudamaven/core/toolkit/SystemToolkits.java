package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.loader.nvidia.ToolkitLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The toolkits in the folders that NVIDIA's installers and Debian's packages use. */
record SystemToolkits(Host host) implements ToolkitSource {
  @Override
  public List<Candidate> candidates() {
    List<Path> folders = new ArrayList<>();
    Path root = host.root();
    if (host.isWindows()) {
      Path programs =
          host.variable("ProgramFiles").map(host::path).orElse(root.resolve("Program Files"));
      folders.addAll(Disk.children(programs.resolve("NVIDIA GPU Computing Toolkit/CUDA")));
    } else {
      for (String parent : ToolkitLayout.PARENTS) {
        folders.addAll(Disk.children(root.resolve(parent), name -> name.startsWith("cuda")));
      }
      for (Path system : Disk.children(root.resolve("opt/nvidia/hpc_sdk"))) {
        Disk.children(system)
            .forEach(release -> folders.addAll(Disk.children(release.resolve("cuda"))));
      }
      folders.add(root.resolve("usr/lib/nvidia-cuda-toolkit"));
    }
    folders.sort(
        Comparator.comparing(folder -> Disk.name(Disk.real(folder)), Candidate.newestFirst()));
    return folders.stream()
        .map(folder -> new Candidate("an install folder", folder, false))
        .toList();
  }
}
