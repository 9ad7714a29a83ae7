package io.github.cudamaven.core.goal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.project.Project;
import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Native test programs, alone and under CTest. */
class TestGoalTest {
  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    space = Workspace.withLibrary(folder.resolve("a project"), "0").set(Option.LIBRARY_NAME, "x");
    space
        .source("twice.h", "int twice(int);")
        .source("twice.cpp", "int twice(int n) { return 2 * n; }");
  }

  private void test(String name, String text) {
    space.write("src/test/cuda/" + name, text);
  }

  private void run(boolean ignoreFailures) {
    space.runState = new RunState();
    space.build();
    new TestGoal(space.context(), space.project()).run(ignoreFailures);
  }

  private String report(String variant) throws Exception {
    Path file =
        space.root.resolve("target/surefire-reports/TEST-cuda.linux-x86_64-" + variant + ".xml");
    DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
    return Disk.read(file);
  }

  @Test
  void programsCallHiddenFunctionsAndPassFailOrSkip() throws Exception {
    test(
        "shared.cpp",
        "// int main() is elsewhere\nconst char* text = \"int main()\"; int four() { return 4; }");
    test(
        "passes.cpp",
        "#include \"twice.h\"\nint four();\nint\nmain(int, char**) { return twice(2) != four(); }");
    test(
        "sub/passes.c",
        "#include <stdio.h>\nint main(void) { return !fopen(\"pom.xml\", \"r\"); }");
    test("skips.cpp", "#include <cstdio>\nint main() { puts(\"no GPU here\"); return 77; }");
    test("fails <&>.cpp", "#include <cstdio>\nint main() { puts(\"wanted <4>\\x01\"); return 3; }");
    test("asserts.cpp", "#include <cassert>\nint main() { assert(1 == 2); }");
    assertThatThrownBy(() -> run(false))
        .hasMessageContainingAll("fails <&>.cpp", "exit code 3", "wanted <4>", "SIGABRT", "1 == 2");
    assertThat(space.logText())
        .contains(
            "Tests run: 5, Failures: 2, Errors: 0, Skipped: 1", "skips.cpp skipped: no GPU here");
    assertThat(report("cpu"))
        .contains("tests=\"5\"", "<skipped message=\"no GPU here\"", "name=\"sub/passes.c\"");
    run(true);
    assertThat(space.logText()).contains("WARN Native tests failed").doesNotContain("[1/");
    space.source("twice.cpp", "int twice(int n) { return 3 * n; }");
    assertThatThrownBy(() -> run(false)).hasMessageContaining("passes.cpp");
  }

  @Test
  void aProgramFromTheCacheRunsAndEditorsKnowItsSource() {
    test("t.cpp", "int main() {}");
    run(false);
    Disk.delete(space.root.resolve("target/cuda"));
    run(false);
    assertThat(space.logText()).contains("link t from the cache", "t.cpp passed");
    space.build();
    assertThat(Disk.read(space.root.resolve("target/compile_commands.json")))
        .contains("src/test/cuda/t.cpp", "src/main/cuda/twice.cpp");
  }

  @Test
  void theTestLibraryLeavesTheProgramsOut() {
    test("a.cpp", "int main() {}");
    test("b.cpp", "int main() {}");
    Project tests = space.project().in(Project.Scope.TEST);
    assertThat(new BuildGoal(space.context(), tests).buildTests().jars()).isEmpty();
    test(
        "jni.cpp",
        "#include <jni.h>\n"
            + "extern \"C\" JNIEXPORT jint JNICALL Java_T_value(JNIEnv*, jclass) { return 1; }");
    assertThat(new BuildGoal(space.context(), tests).buildTests().jars()).hasSize(1);
    run(false);
    assertThat(space.logText()).contains("Tests run: 2, Failures: 0");
  }

  @Test
  void eachVariantIsTestedAndDeviceFunctionsAreLinked() throws Exception {
    space
        .cuda("12.9")
        .set(Option.CUDA_VERSION, "12.9,none")
        .set(Option.RELOCATABLE_DEVICE_CODE, true);
    space.source(
        "square.cu", "__device__ int square(int n) { return n * n; }\n" + Workspace.KERNEL);
    test("host.cpp", "int main() {}");
    test(
        "device.cu",
        "__device__ int square(int);\n"
            + "__global__ void check(int* p) { *p = square(3); }\n"
            + "int main() { return 77; }");
    run(false);
    assertThat(report("cuda12")).contains("tests=\"2\"", "skipped=\"1\"");
    assertThat(report("cpu")).contains("tests=\"1\"");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ctestRunsACmakeProjectsTestsWithoutChangingItsJar(boolean newest) throws Exception {
    space
        .withCmake(
            """
            enable_testing()
            add_subdirectory(tests)
            """)
        .set(Option.CMAKE_TARGETS, "x");
    if (newest) {
      space.environment.put("PATH", Installed.tool("tools/bin") + ":/usr/bin:/bin");
    }
    space.source(
        "tests/t.cpp",
        "#include <cstdlib>\n"
            + "#include \"../twice.h\"\n"
            + "int main(int, char** a) { if (*a[1] == 'c') abort(); return atoi(a[1]) + twice(0);"
            + " }");
    space.source(
        "tests/CMakeLists.txt",
        """
        add_executable(t t.cpp)
        target_link_libraries(t x)
        foreach(code 0 1 2 77 crash)
          add_test(NAME code${code} COMMAND t ${code})
        endforeach()
        set_tests_properties(code2 PROPERTIES WILL_FAIL ON)
        add_test(NAME absent COMMAND no-such-program)
        """);
    byte[] before = Disk.bytes(space.build());
    assertThatThrownBy(() -> run(false))
        .hasMessageContainingAll("code1 (", "exit code 1", "codecrash", "absent");
    assertThat(report("cpu")).contains("tests=\"6\"", "skipped=\"1\"", "failures=\"3\"");
    assertThat(space.build()).hasBinaryContent(before);
  }

  @Test
  void aCmakeProjectWithoutCtestHasItsLibraryLinkedIntoThePrograms() {
    space.withCmake("");
    test("t.cpp", "#include \"twice.h\"\nint main() { return twice(2) != 4; }");
    run(false);
    assertThat(space.logText()).contains("t.cpp passed");
  }
}
