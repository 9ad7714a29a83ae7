package io.github.cudamaven.core.inputs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.github.cudamaven.core.Wine;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.engine.Ledger;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A header that is replaced while a tool first reads it, where files have no change time. */
class FilesBeforeTest {
  @TempDir Path folder;

  /** Runs in the Windows JVM. */
  static final class Main {
    private Main() {}

    public static void main(String[] arguments) {
      Path here = Path.of("").toAbsolutePath();
      Machine machine =
          new Machine(
              Host.current(), null, null, here.resolve("target"), true, (level, line) -> {});
      for (int build = 0; build < 3; build++) {
        try (Ledger ledger = new Ledger(machine, here, here, here.resolve("target/cuda"))) {
          System.out.print(
              ledger.reuse("read", String.class, Map.of(), (cause, still) -> read(here)));
        }
      }
    }

    private static Ledger.Made<String> read(Path here) {
      String value = Disk.read(here.resolve("include/value.h"));
      Disk.unchecked(() -> replace(here.resolve("include/value.h")));
      return new Ledger.Made<>(
          value,
          Dependencies.of(
              List.of("include/value.h"), List.of(), Dependencies.Coverage.COMPLETE, here),
          List.of());
    }

    private static Path replace(Path header) throws IOException {
      return Files.setLastModifiedTime(Files.writeString(header, "2"), FileTime.fromMillis(1000));
    }
  }

  @Test
  void aReplacedHeaderDiffersFromTheSnapshot() throws IOException {
    Path own = Disk.write(folder.resolve("p/include/value.h"), "1");
    Path nvidias = Disk.write(folder.resolve("toolkit/include/cuda.h"), "1");
    FilesBefore snapshot =
        FilesBefore.of(folder.resolve("p"), List.of(nvidias.getParent()), each -> false);
    for (Path header : List.of(own, nvidias)) {
      assertThat(snapshot.hasChanged(header)).isFalse();
      assertThat(snapshot.hasChanged(Main.replace(header))).isTrue();
    }
  }

  @Tag("slow")
  @Test
  void onWindowsTheNextBuildReadsItAgain() {
    Workspace space = new Workspace(folder.resolve("p"));
    assertThat(space.write("include/value.h", "1").toFile().setLastModified(1000)).isTrue();
    space.environment.putAll(Wine.environment());
    String classPath =
        Stream.of(Main.class, Disk.class, Platform.class, Gson.class)
            .map(type -> Stamp.location(type).toString())
            .collect(joining(":"));
    assertThat(
            space.exec("wine", Wine.java(), "-cp", Wine.classPath(classPath), Main.class.getName()))
        .isEqualTo("122");
  }
}
