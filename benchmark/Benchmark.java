import io.github.cudamaven.core.base.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the benchmarks that docs/performance.md reports, in a temporary folder. */
public final class Benchmark {
  private Benchmark() {}

  public static void main(String[] args) throws IOException {
    for (String name :
        args.length == 0
            ? List.of("builds", "trees", "nvrtc", "scale", "binaries", "bindings", "loader")
            : List.of(args)) {
      Path folder = Files.createTempDirectory("cuda-benchmark");
      switch (name) {
        case "builds" -> Builds.compare(folder);
        case "trees" -> Builds.compareOtherTrees(folder);
        case "mvnd" -> Builds.compareUnderMvnd(folder);
        case "nvrtc" -> Parts.nvrtc(folder);
        case "scale" -> Scale.measure(folder);
        case "binaries" -> Parts.binaries(folder);
        case "bindings" -> Parts.bindings(folder);
        case "loader" -> Parts.loader(folder);
        default ->
            throw new IllegalArgumentException(
                name + " is none of builds, trees, mvnd, nvrtc, scale, binaries, bindings, loader");
      }
      Disk.delete(folder);
    }
  }
}
