package io.github.cudamaven.core.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.goal.RunState;
import io.github.cudamaven.core.goal.TestGoal;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests under compute-sanitizer. The real one needs a GPU. */
class SanitizerTest {
  /**
   * It ends as the real one does. A program "calls CUDA" by making the file $CUDA_CALLS, and writes
   * there what the tool is to find.
   */
  private static final String STAND_IN =
      """
      tool=memcheck found=0 require=yes
      while :; do
        case $1 in
          --tool) tool=$2 ;;
          --error-exitcode) found=$2 ;;
          --require-cuda-init) require=$2 ;;
          --target-processes) ;;
          *) break ;;
        esac
        shift 2
      done
      export CUDA_CALLS="$0.calls"
      rm -f "$CUDA_CALLS"
      echo "========= COMPUTE-SANITIZER"
      "$@"
      status=$?
      if [ ! -e "$CUDA_CALLS" ]; then
        echo "========= Target application terminated before first instrumented API call"
        [ $require = no ] && exit 0 || exit 255
      fi
      sed "s/.*/========= &, says $tool/" "$CUDA_CALLS"
      errors=$(grep -c . "$CUDA_CALLS")
      echo "========= ERROR SUMMARY: $errors errors"
      [ $errors != 0 ] && [ $found != 0 ] && exit $found
      exit $status
      """;

  private static final String CUDA =
      """
      #include <cstdio>
      #include <cstdlib>
      static bool cuda(const char* finding) {
        const char* calls = getenv("CUDA_CALLS");
        return calls && fputs(finding, fopen(calls, "a")) >= 0;
      }
      """;

  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    space = Workspace.withLibrary(folder.resolve("p"), "0").cuda("12.9");
    space.set(Option.LIBRARY_NAME, "x").set(Option.SANITIZE, "memcheck");
    space.allow.add("cuda-version");
    Workspace.script(folder.resolve("bin/compute-sanitizer"), STAND_IN);
    space.environment.put("PATH", folder.resolve("bin") + ":/usr/bin:/bin");
  }

  private void test(String name, String body) {
    space.write("src/test/cuda/" + name + ".cpp", CUDA + "int main() { " + body + " }");
  }

  private void ctest(String... names) {
    StringBuilder lists = new StringBuilder("enable_testing()\n");
    for (String name : names) {
      lists.append(
          "add_executable(%1$s ../../test/cuda/%1$s.cpp)\nadd_test(NAME %1$s.cpp COMMAND %1$s)\n"
              .formatted(name));
    }
    space.withCmake(lists.toString());
  }

  private void run() {
    space.runState = new RunState();
    space.build();
    new TestGoal(space.context(), space.project()).run(false);
  }

  @Test
  void theToolMustBeKnownAndInstalled() {
    test("t", "");
    space.environment.put("PATH", "/usr/bin:/bin");
    assertThatThrownBy(this::run).hasMessageContaining("cuda-sanitizer-api");
    space.set(Option.SANITIZE, "valgrind");
    assertThatThrownBy(this::run).hasMessageContaining("memcheck, racecheck");
  }

  @ParameterizedTest
  @CsvSource({"false", "true"})
  void aTestEndsAsItDoesAloneWhetherOrNotItCallsCuda(boolean underCtest) {
    test("passes", "");
    test("skips", "return 77;");
    test("returns", "return 1;");
    test("aborts", "abort();");
    test("late", "cuda(\"\"); return 2;");
    test("watched", "return cuda(\"\") ? 3 : 0;");
    if (underCtest) {
      ctest("passes", "skips", "returns", "aborts", "late", "watched");
    }
    assertThatThrownBy(this::run).hasMessageContaining("Native tests failed");
    assertThat(space.logText())
        .contains(
            "passes.cpp passed",
            "skips.cpp skipped",
            "returns.cpp failed: exit code 1",
            "aborts.cpp failed",
            "late.cpp failed: exit code 2",
            "watched.cpp failed: exit code 3",
            "Tests run: 6, Failures: 4");
  }

  @ParameterizedTest
  @CsvSource({"false,0", "false,1", "true,0"})
  void aFindingFailsTheBuildAlsoBesideASkippedTest(boolean underCtest, int status) {
    test("overruns", "cuda(\"Invalid write\\n\"); return " + status + ";");
    test("skips", "return 77;");
    if (underCtest) {
      ctest("overruns", "skips");
    }
    assertThatThrownBy(this::run)
        .hasMessageContainingAll("memcheck found errors", "Invalid write, says memcheck");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          exit 0; true
          exit 1; false
          touch "${CUDA_CALLS:-calls}"; true
          touch "${CUDA_CALLS:-calls}" && exit 1; false
          echo Invalid write > "${CUDA_CALLS:-calls}"; false
          """)
  void theManualsRecipeForJunitFailsWhenMavenDoesOrAtAFinding(String maven, boolean passes) {
    Workspace.script(folder.resolve("bin/mvn"), maven);
    String recipe =
        Disk.read(Path.of("../docs/testing.md"))
            .lines()
            .filter(line -> line.startsWith("compute-sanitizer "))
            .findFirst()
            .orElseThrow();
    assertThat(space.run(List.of("/bin/sh", "-c", recipe)).succeeded()).isEqualTo(passes);
  }
}
