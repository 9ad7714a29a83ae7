package io.github.cudamaven.loader.nvidia;

import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Jetson, whose driver has numbers of its own and, before JetPack 6, no nvidia-smi. */
final class Jetson {
  // The release of Jetson Linux, and the CUDA release that its driver supports.
  private static final String[][] RELEASES = {
    {"32.0", "10.0"},
    {"32.4", "10.2"},
    {"34.0", "11.4"},
    {"36.0", "12.2"},
    {"36.4", "12.6"},
    {"38.0", "13.0"},
    {"39.0", "13.2"}
  };

  // The start of a chip's name in the device tree, and its compute capability.
  private static final String[][] CHIPS = {
    {"tegra21", "53"}, {"tegra18", "62"}, {"tegra19", "72"}, {"tegra23", "87"}, {"tegra26", "110"}
  };

  private static final int JETPACK_6_BRANCH = 540;

  private final Version release;

  /** Zero where the device tree is hidden, as in a container. */
  final int gpu;

  private Jetson(Version release, int gpu) {
    this.release = release;
    this.gpu = gpu;
  }

  /** Null on any other machine, and in a container that was not given the GPU. */
  static @Nullable Jetson find(File root) throws IOException {
    File file = new File(root, "etc/nv_tegra_release");
    if (!file.canRead()
        || Arrays.stream(new String[] {"nvhost-ctrl-gpu", "nvgpu", "nvidiactl"})
            .noneMatch(node -> new File(root, "dev/" + node).exists())) {
      return null;
    }
    Matcher line = Pattern.compile("R(\\d\\d) .*REVISION: (\\d{1,2})").matcher(Streams.text(file));
    if (!line.find()) {
      return null;
    }
    File tree = new File(root, "proc/device-tree/compatible");
    String chips = tree.canRead() ? Streams.text(tree) : "";
    int gpu = 0;
    for (String[] chip : CHIPS) {
      gpu = chips.contains(chip[0]) ? Integer.parseInt(chip[1]) : gpu;
    }
    return new Jetson(Version.parse(line.group(1) + "." + line.group(2)), gpu);
  }

  /** The CUDA release of a JetPack 6 driver; null for any other driver. */
  static @Nullable Version cudaOf(Version driver) {
    return driver.major() == JETPACK_6_BRANCH ? Version.of(12, driver.minor() < 4 ? 2 : 6) : null;
  }

  /** {@code reported} is nvidia-smi's driver version, if it gave one. */
  Driver driver(@Nullable Version reported, List<Integer> gpus) {
    Version cuda = Version.of(0, 0);
    for (String[] row : RELEASES) {
      cuda = Version.parse(row[0]).isAfter(release) ? cuda : Version.parse(row[1]);
    }
    if (reported != null && DriverTable.newestCuda(reported.major()).isAfter(cuda)) {
      cuda = DriverTable.newestCuda(reported.major());
    }
    return new Driver(
        reported == null ? "the driver of Jetson Linux " + release : "driver " + reported,
        reported == null ? release : reported,
        DriverTable.newestBranch(cuda),
        cuda,
        gpus);
  }
}
