package io.github.cudamaven.core.goal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GeneratedFilesTest {
  @TempDir Path folder;

  private Path buildAfter(String state) {
    Path classes = folder.resolve("classes");
    Disk.write(classes.resolve("lib/libold.so"), "");
    Disk.write(classes.resolve("Lib.class"), "");
    GeneratedFiles files =
        new GeneratedFiles(classes, Disk.write(folder.resolve("classes.state"), state));
    files.put("lib/libnew.so", new byte[1]);
    files.finish();
    return classes;
  }

  @Test
  void filesThatAnotherVersionOfThePluginPlacedAreRemoved() {
    Path classes = buildAfter("0".repeat(64) + "{\"stamps\":{\"lib/libold.so\":\"\"}}");
    assertThat(Disk.children(classes.resolve("lib"))).map(Disk::name).containsExactly("libnew.so");
    assertThat(classes.resolve("Lib.class")).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "00ab", "{}", "00ab{\"stamps\":{\"lib/libo"})
  void aDamagedListRemovesNothing(String state) {
    assertThat(Disk.children(buildAfter(state).resolve("lib"))).hasSize(2);
  }
}
