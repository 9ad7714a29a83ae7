package io.github.cudamaven.core.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Projects with enough sources that their checks run on several threads. */
class ManySourcesTest {
  private static final int COUNT = 60;

  @TempDir Path folder;

  private static String each(String format) {
    return IntStream.range(0, COUNT).mapToObj(format::formatted).collect(joining());
  }

  private static long compiled(Workspace space) {
    return space.log.stream()
        .filter(line -> line.matches(".*\\[\\d+/\\d+] [^(]*f\\d+\\.cpp.*"))
        .count();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void exactlyTheSourcesThatAChangeReachesAreCompiled(boolean cmake) {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning(each("int f%d();"), each("f%d() + ") + "0");
    space.includes.add(space.root.resolve("first"));
    space.includes.add(space.root.resolve("second"));
    for (int i = 0; i < COUNT; i++) {
      space.write("second/h" + i % 3 + ".h", "#define VALUE 1\n");
      space.source(
          "f" + i + ".cpp", "#include <h%d.h>\nint f%d() { return VALUE; }".formatted(i % 3, i));
    }
    if (cmake) {
      space.withCmake("");
    }
    assertThat(space.buildAndRun()).isEqualTo("cpu 60");
    space.build();
    assertThat(compiled(space)).isZero();

    space.write("second/h0.h", "#define VALUE 2\n").toFile().setLastModified(1000);
    assertThat(space.buildAndRun()).isEqualTo("cpu 80");
    assertThat(compiled(space)).isEqualTo(COUNT / 3);

    space.write("first/h1.h", "#define VALUE 3\n");
    assertThat(space.buildAndRun()).isEqualTo("cpu 120");
    assertThat(compiled(space)).isEqualTo(COUNT / 3);

    Disk.delete(space.root.resolve("target/cuda"));
    assertThat(space.buildAndRun()).isEqualTo("cpu 120");
    space.build();
    assertThat(compiled(space)).isZero();
  }
}
