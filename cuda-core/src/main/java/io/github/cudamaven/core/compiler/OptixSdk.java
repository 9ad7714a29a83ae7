package io.github.cudamaven.core.compiler;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import java.nio.file.Path;
import java.util.List;

/** Finds the OptiX SDK's headers. */
final class OptixSdk {
  static final List<String> VARIABLES =
      List.of("OPTIX_ROOT", "OPTIX_ROOT_DIR", "OptiX_INSTALL_DIR");

  private OptixSdk() {}

  /** Empty if no variable points at them. */
  static List<Path> folders(Host host) {
    return VARIABLES.stream()
        .flatMap(name -> host.variable(name).stream())
        .map(host::path)
        .map(root -> Disk.isFolder(root.resolve("include")) ? root.resolve("include") : root)
        .limit(1)
        .toList();
  }
}
