package io.github.cudamaven.core.inputs;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Ages;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Stamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The hashes of files outside the project, which outlive a clean. */
class InstalledHashesTest {
  private static final Path OLD_HEADER = Path.of("/usr/include/stdio.h");

  @TempDir Path folder;

  private String hashInANewCheckout(Path file) {
    InstalledHashes installed = new InstalledHashes(folder.resolve("hashes"));
    String hash =
        new FileHashes(folder.resolve("p"), Map.of(), null, installed).of(file.toString());
    installed.save((level, message) -> {});
    return hash;
  }

  private FileHashes.Known stored(Path state, Path file) {
    return new InstalledHashes(state).find(file.toString(), Stamp.of(file));
  }

  @Test
  void aFileWhoseStampStandsIsNotReadAgain() {
    InstalledHashes planted = new InstalledHashes(folder.resolve("hashes"));
    planted.add(
        OLD_HEADER.toString(),
        new FileHashes.Known(Stamp.of(OLD_HEADER).text(), true, "planted", List.of()));
    planted.save((level, message) -> {});
    assertThat(hashInANewCheckout(OLD_HEADER)).isEqualTo("planted");
  }

  @Test
  void aFileThatMayChangeAgainWithinTheClocksTickIsNotKept() {
    Path young = folder.resolve("sdk/young.h");
    // On a busy machine, the file may be young no longer when it is read.
    do {
      assertThat(hashInANewCheckout(Disk.write(young, "1"))).isEqualTo(Hashes.of(young));
    } while (Ages.of(young) >= Ages.SETTLED_MILLIS);
    assertThat(stored(folder.resolve("hashes"), young)).isNull();
  }

  @Test
  void aDamagedListIsMadeAgain() {
    hashInANewCheckout(OLD_HEADER);
    String right = Hashes.of(OLD_HEADER);
    Path state = folder.resolve("hashes");
    Disk.write(state, Disk.read(state).replace(right, "0".repeat(64)));
    assertThat(hashInANewCheckout(OLD_HEADER)).isEqualTo(right);
    assertThat(stored(state, OLD_HEADER).hash()).isEqualTo(right);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEditThatKeepsTheSizeAndTheTimeStampIsSeenAfterAClean(boolean cmake)
      throws IOException, InterruptedException {
    Path header = Disk.write(folder.resolve("sdk/sdk.h"), "#define SDK 1\n");
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0").returning("#include <sdk.h>", "SDK");
    space.compilerOptions.addAll(List.of("-isystem", folder + "/sdk"));
    if (cmake) {
      space.withCmake("");
    }
    Ages.waitUntilSettled(header);
    assertThat(space.buildAndRun()).isEqualTo("cpu 1");
    assertThat(stored(space.cache.resolve("hashes/linux-x86_64-cpu"), header)).isNotNull();

    FileTime time = Files.getLastModifiedTime(header);
    Files.setLastModifiedTime(Files.writeString(header, "#define SDK 2\n"), time);
    Disk.delete(space.root.resolve("target/cuda"));
    assertThat(space.buildAndRun()).isEqualTo("cpu 2");
  }
}
