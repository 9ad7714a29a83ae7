package io.github.cudamaven.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an unchanged build reads and writes, by the kernel's count for this process. */
@Isolated
class LargeFilesTest {
  private static final long SIZE = 48 << 20;

  @TempDir Path folder;

  private static long bytesMoved() {
    return Disk.read(Path.of("/proc/self/io"))
        .lines()
        .limit(2)
        .mapToLong(line -> Long.parseLong(line.split(" ")[1]))
        .sum();
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "cmake", "prebuilt"})
  void anUnchangedBuildReadsNeitherALargeLibraryNorALargeFileAmongTheSources(String kind)
      throws IOException {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning("char large[" + SIZE + "] = {1};", "large[0]");
    try (RandomAccessFile table =
        new RandomAccessFile(space.write("src/main/cuda/table.bin", "").toFile(), "rw")) {
      table.setLength(4 * SIZE);
    }
    if (kind.equals("cmake")) {
      space.withCmake("");
    } else if (kind.equals("prebuilt")) {
      space.build();
      Files.move(space.library(), Disk.folder(space.root.resolve("prebuilt")).resolve("libx.so"));
      Disk.delete(space.root.resolve("src/main/cuda"));
      space.set(Option.PREBUILT_DIRECTORY, "prebuilt");
    }
    long start = bytesMoved();
    space.build();
    long built = bytesMoved();
    assertThat(built - start).isGreaterThan(SIZE);
    space.build();
    assertThat(bytesMoved() - built).isLessThan(SIZE / 2);
  }
}
