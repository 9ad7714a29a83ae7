package io.github.cudamaven.core.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.OtherJvm;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Builds of one folder that overlap, or that were killed. The compiler waits at a gate. */
class FolderLockTest {
  @TempDir Path folder;
  private Workspace space;

  /**
   * The first compile of jni.cpp says when it has read the source, and writes once it may go on.
   */
  private void create(boolean cmake) {
    space = Workspace.withLibrary(folder.resolve("p"), "1");
    if (cmake) {
      space.withCmake("");
    }
    space.hostCompiler =
        Workspace.script(
                folder.resolve("g++"),
                """
                for word; do [ "$last" = -o ] && object=$word; last=$word; done
                case "$object" in *jni.cpp.o) mkdir '%1$s/first' 2>/dev/null && first=1;; esac
                [ -z "$first" ] && exec /usr/bin/g++ "$@"
                /usr/bin/g++ "$@" && mv "$object" '%1$s/late.o'; touch '%1$s/waiting'
                while [ -d '%1$s' ] && [ ! -e '%1$s/gate' ]; do sleep 0.02; done
                cp '%1$s/late.o' "$object"; touch '%1$s/written'\
                """
                    .formatted(folder))
            .toString();
  }

  private OtherJvm startAndHold() {
    OtherJvm other = new OtherJvm(space);
    assertThat(other.runsUntil(() -> Files.exists(folder.resolve("waiting"))))
        .as(other.log())
        .isTrue();
    return other;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSecondBuildWaitsAndSaysForWhom(boolean cmake) {
    create(cmake);
    try (OtherJvm first = startAndHold()) {
      space.defines.put("OTHER", "1");
      space.listener =
          line -> {
            if (line.startsWith("Waiting for process " + first.pid())) {
              assertThat(space.commands).isEmpty();
              Disk.write(folder.resolve("gate"), "");
            }
          };
      assertThat(space.buildAndRun()).isEqualTo("cpu 1");
      assertThat(space.log.get(0)).contains("Waiting for", space.root + "/target/cuda");
      assertThat(first.succeeds()).as(first.log()).isTrue();
    }
  }

  @Test
  void aCompilerThatEscapesCannotWriteAnObjectOrPoisonTheCache() {
    create(false);
    // Without the variable, the wrapper is not found among the orphans.
    String wrapper = space.hostCompiler;
    space.hostCompiler =
        Workspace.script(
                folder.resolve("bin/g++"), "exec env -u CUDA_MAVEN_FOLDER '" + wrapper + "' \"$@\"")
            .toString();
    ProcessHandle orphan;
    try (OtherJvm first = startAndHold()) {
      orphan = first.programs().get(0);
    }
    space.runner =
        command -> {
          ProcessResult result = new LocalProcessRunner().run(command);
          if (command.arguments().contains("-c")) {
            Disk.write(folder.resolve("gate"), "");
            while (orphan.info().command().isPresent()) {
              LockSupport.parkNanos(2_000_000);
            }
          }
          return result;
        };
    assertThat(space.returning("", "2").buildAndRun()).isEqualTo("cpu 2");
    assertThat(folder.resolve("written")).exists();
    Disk.delete(space.root.resolve("target/cuda"));
    assertThat(space.buildAndRun()).isEqualTo("cpu 2");
    assertThat(space.logText()).contains("jni.cpp from the cache");
  }

  @ParameterizedTest
  @CsvSource({"false,true", "true,false"})
  void theProgramsOfAKilledBuildAreEndedEvenAfterAClean(boolean cmake, boolean clean) {
    create(cmake);
    List<ProcessHandle> orphans;
    try (OtherJvm first = startAndHold()) {
      orphans = first.programs();
    }
    if (clean) {
      Disk.delete(space.root.resolve("target/cuda"));
    }
    assertThat(space.returning("", "2").buildAndRun()).isEqualTo("cpu 2");
    assertThat(space.logText()).contains("Ended the processes that a killed build left running");
    // A process that has ended, and that nobody has collected, has no command.
    assertThat(orphans).isNotEmpty().allMatch(each -> each.info().command().isEmpty());
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"false,false", "true,true"})
  void soTheyAreInTheOtherCombinations(boolean cmake, boolean clean) {
    theProgramsOfAKilledBuildAreEndedEvenAfterAClean(cmake, clean);
  }
}
