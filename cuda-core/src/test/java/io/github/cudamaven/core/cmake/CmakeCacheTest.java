package io.github.cudamaven.core.cmake;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A CMake project's objects and compiler checks, after a clean and in another checkout. */
class CmakeCacheTest {
  @TempDir Path folder;

  /** The compiler is a script that logs each source that it is given. */
  private Workspace checkout(String name, String expression, String cmake) {
    Workspace space =
        Workspace.withLibrary(folder.resolve(name), "0")
            .withCmake(cmake)
            .returning("#include \"value.h\"", expression);
    space.source("value.h", "#define VALUE 1\n");
    Path compiler = folder.resolve("tools/g++");
    if (!Files.exists(compiler)) {
      Workspace.script(
          compiler, "echo \"$*\" >> '" + folder.resolve("calls") + "'\nexec /usr/bin/g++ \"$@\"");
    }
    space.hostCompiler = compiler.toString();
    return space;
  }

  /** Builds from nothing but the cache, and returns the compiler's calls. */
  private String cleanBuild(Workspace space) {
    Disk.delete(space.root.resolve("target/cuda"));
    Path calls = Disk.write(folder.resolve("calls"), "");
    space.build();
    return Disk.read(calls);
  }

  private static String buildFile(Workspace space, String name) {
    return Disk.read(space.library().resolveSibling("../cmake").resolve(name));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingIsCompiledAfterACleanOrInAnotherCheckoutAndEditsAreStillSeen(boolean ninja) {
    String more = "add_subdirectory(sub)\ntarget_link_libraries(x sub)\n";
    List<Workspace> both =
        List.of(checkout("first one", "VALUE", more), checkout("second one", "VALUE", more));
    for (Workspace space : both) {
      space
          .source("sub/CMakeLists.txt", "add_library(sub STATIC sub.cpp)")
          .source("sub/sub.cpp", "int sub;");
      if (!ninja) {
        for (String tool :
            List.of("cmake", "make", "as", "ld", "ar", "ranlib", "mv", "touch", "uname", "sh")) {
          Workspace.link(folder.resolve("bin").resolve(tool), Path.of("/usr/bin", tool));
        }
        space.environment.put("PATH", folder.resolve("bin").toString());
      }
    }
    assertThat(cleanBuild(both.get(0))).contains("jni.cpp", "sub.cpp", "CMakeCXXCompilerId");
    for (Workspace space : both) {
      assertThat(cleanBuild(space)).doesNotContain(".cpp\n", "CMakeCXXCompilerId");
      assertThat(space.logText())
          .contains("2 of 2 objects are in the cache", ninja ? "Ninja" : "Makefiles");
    }
    assertThat(both.get(1).source("value.h", "#define VALUE 2\n").buildAndRun()).isEqualTo("cpu 2");
    assertThat(both.get(0).buildAndRun()).isEqualTo("cpu 1");
  }

  @Test
  void anEditLeavesTheOtherObjectsAloneUnlessTheyAreAlteredOrOutOfDate() throws IOException {
    Workspace space =
        checkout("p", "other() + VALUE", "target_sources(x PRIVATE other.cpp)\n")
            .source("other.h", "#define OTHER 10\n")
            .source("other.cpp", "#include \"other.h\"\nint other() { return OTHER; }")
            .source("value.h", "int other();\n#define VALUE 1\n");
    assertThat(space.buildAndRun()).isEqualTo("cpu 11");
    assertThat(space.source("value.h", "int other();\n#define VALUE 2\n").buildAndRun())
        .isEqualTo("cpu 12");
    assertThat(buildFile(space, "../cmake-build.log"))
        .contains("jni.cpp")
        .doesNotContain("other.cpp");

    // Ninja can see neither of these changes.
    Path object = space.library().resolveSibling("../cmake/CMakeFiles/x.dir/other.cpp.o");
    FileTime time = Files.getLastModifiedTime(object);
    Files.setLastModifiedTime(Files.writeString(object, "damaged"), time);
    assertThat(space.source("value.h", "int other();\n#define VALUE 3\n").buildAndRun())
        .isEqualTo("cpu 13");
    assertThat(space.source("other.h", "#define OTHER 20\n").buildAndRun()).isEqualTo("cpu 23");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true})
  void cachedCompilerChecksGiveTheSameBuild(boolean newest) {
    Workspace space =
        checkout(
                "p",
                "VALUE",
                "enable_language(C CUDA)\n"
                    + "find_package(CUDAToolkit REQUIRED)\n"
                    + "add_library(k STATIC k.cu c.c)\n"
                    + "target_link_libraries(x k CUDA::cudart_static)\n")
            .cuda("12.9");
    space.hostCompiler = null;
    space.sharesProbes = false;
    space
        .source("k.cu", Workspace.KERNEL + "int launch() { kernel<<<1, 1>>>(0); return 1; }")
        .source("c.c", "int c;")
        .returning("int launch();", "launch()");
    if (newest) {
      space.environment.put("PATH", Installed.tool("tools/bin") + ":/usr/bin:/bin");
    }
    List<String> builds = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      cleanBuild(space);
      // A first configure step also names files for MSVC, which no rule uses, and more of CMake's
      // modules.
      builds.add(
          (buildFile(space, "build.ninja") + buildFile(space, "CMakeFiles/rules.ninja"))
              .replaceAll("(?m)^( +TARGET_\\w*PDB = .*|build .*/Modules/.*|)\n", ""));
    }
    assertThat(Disk.read(space.library().resolveSibling("../cmake-configure.log")))
        .doesNotContain("identification");
    assertThat(space.logText()).contains("3 of 3 objects are in the cache");
    assertThat(builds.get(1)).isEqualTo(builds.get(0));
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(booleans = {false})
  void soDoThoseOfCmake3(boolean newest) {
    cachedCompilerChecksGiveTheSameBuild(newest);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sizeof(__FILE__) |
          sizeof(PLACE)    | target_compile_definitions(x PRIVATE PLACE="${CMAKE_SOURCE_DIR}")
          sizeof(PLACE)    | file(WRITE ${JNI_HEADERS_DIR}/../p.h "#define PLACE \\"${CMAKE_SOURCE_DIR}\\"")%ntarget_compile_options(x PRIVATE -include ${JNI_HEADERS_DIR}/../p.h)
          """)
  void anObjectThatDependsOnTheCheckoutsPathServesOnlyThatCheckout(
      String expression, String cmake) {
    String more = Objects.toString(cmake, "").formatted();
    Workspace first = checkout("a", expression, more);
    int length = Integer.parseInt(first.buildAndRun().replace("cpu ", ""));
    assertThat(checkout("abc", expression, more).buildAndRun()).isEqualTo("cpu " + (length + 2));
    assertThat(cleanBuild(first)).doesNotContain("jni.cpp\n");
  }

  @Test
  void cudasCompilerChecksServeAnotherCheckout() {
    for (String name : List.of("a", "b")) {
      Workspace space =
          checkout(name, "0", "enable_language(CUDA)\ntarget_sources(x PRIVATE k.cu)")
              .cuda("13.0")
              .source("k.cu", Workspace.KERNEL);
      space.hostCompiler = null;
      space.sharesProbes = false;
      space.build();
      assertThat(
              Disk.read(space.library().resolveSibling("../cmake-configure.log"))
                  .contains("identification"))
          .isEqualTo(name.equals("a"));
    }
  }

  @Test
  void whatAFailedBuildCompiledIsCached() {
    // jni.cpp is compiled only once the library that it waits for is there.
    Workspace space =
        checkout(
                "p",
                "oops",
                "add_library(sub STATIC sub/sub.cpp)\n"
                    + "add_custom_command(OUTPUT late.h COMMAND touch late.h DEPENDS sub)\n"
                    + "target_sources(x PRIVATE late.h)")
            .source("sub/sub.cpp", "int sub;");
    assertThat(space.refusal()).contains("oops");
    assertThat(Disk.read(folder.resolve("calls"))).contains("sub.cpp\n");
    assertThat(cleanBuild(space.returning("", "5")))
        .contains("jni.cpp\n")
        .doesNotContain("sub.cpp\n");
    assertThat(space.runJava("Lib")).isEqualTo("cpu 5");
  }

  @ParameterizedTest
  @CsvSource({"VALUE, true", "sizeof(FIXTURES), false", "sizeof(LOGS), false"})
  void aPathInAConfiguredHeaderCountsOnlyIfItsMacroIsUsed(String expression, boolean reused) {
    List<Integer> values = new ArrayList<>();
    for (String name : List.of("a", "abc")) {
      Workspace space =
          checkout(
                  name,
                  expression,
                  "configure_file(paths.h.in paths.h)\n"
                      + "target_include_directories(x PRIVATE ${CMAKE_BINARY_DIR})")
              .source("value.h", "#include <paths.h>\n#define VALUE 1\n")
              .source(
                  "paths.h.in",
                  "#cmakedefine CMAKE_SOURCE_DIR \"@CMAKE_SOURCE_DIR@\"\n"
                      + "#define FIXTURES \"@CMAKE_SOURCE_DIR@/data\"\n"
                      + (expression.contains("LOGS") ? "#define LOGS FIXTURES \"/logs\"\n" : ""));
      space.compilerOptions.add("-ffile-prefix-map=" + space.root + "=.");
      values.add(Integer.valueOf(space.buildAndRun().replace("cpu ", "")));
      assertThat(space.logText().contains("1 of 1 objects are in the cache"))
          .isEqualTo(name.equals("abc") && reused);
    }
    assertThat(values.get(1) - values.get(0)).isEqualTo(reused ? 0 : 2);
  }

  @Test
  void aPrefixMapLetsCheckoutsShareSuchAnObject() {
    String map =
        "get_filename_component(top ../../.. ABSOLUTE)\n"
            + "target_compile_options(x PRIVATE -ffile-prefix-map=${top}=.)";
    checkout("a", "sizeof(__FILE__)", map).build();
    assertThat(cleanBuild(checkout("abc", "sizeof(__FILE__)", map))).doesNotContain("jni.cpp\n");
  }

  @Test
  void theSuggestedCompilerOptionSharesHostAndDeviceObjects() {
    for (String name : List.of("a", "ab", "abc")) {
      Workspace space =
          checkout(name + "/jvm", "0", "enable_language(CUDA)\ntarget_sources(x PRIVATE k.cu)")
              .cuda("12.9")
              .source("k.cu", Workspace.KERNEL + "int size() { return sizeof(__FILE__); }")
              .returning("int size();", "size() * 1000 + sizeof(__FILE__)");
      space.hostCompiler = null;
      space.top = folder.resolve(name);
      space.cache = folder.resolve("cache");
      if (name.equals("a")) {
        space.build();
        assertThat(space.logText())
            .contains("2 objects may use __FILE__", "-ffile-prefix-map=${project.basedir}/..=.");
        continue;
      }
      space.compilerOptions.add("-ffile-prefix-map=" + space.root + "/..=.");
      int size = "./jvm/src/main/cuda/".length() + 1;
      assertThat(space.buildAndRun()).isEqualTo("cuda12 " + ((size + 4) * 1000 + size + 7));
      assertThat(space.logText()).doesNotContain("__FILE__");
      assertThat(space.logText().contains("2 of 2 objects are in the cache"))
          .isEqualTo(name.equals("abc"));
    }
  }

  @Test
  void aModuleBelowTheSourcesChecksItsOwnCheckoutsFiles() {
    for (String value : List.of("1", "2")) {
      Path top = folder.resolve("checkout" + value);
      Disk.folder(top.resolve(".git"));
      Disk.write(top.resolve("include/outer.h"), "#define OUTER " + value);
      Workspace space =
          checkout(
              "checkout" + value + "/jvm",
              "0",
              "get_filename_component(top ../../../.. ABSOLUTE)\n"
                  + "target_include_directories(x PRIVATE ${top}/include)");
      space.cache = folder.resolve("cache");
      space.top = top;
      assertThat(space.returning("#include <outer.h>", "OUTER").buildAndRun())
          .isEqualTo("cpu " + value);
    }
  }

  @Test
  void anObjectIsCompiledAfterAllIfTheBuildRewritesItsHeader() {
    Workspace space =
        checkout(
            "p",
            "VALUE",
            "add_custom_target(copy COMMAND ${CMAKE_COMMAND} -E copy_if_different"
                + " ${CMAKE_SOURCE_DIR}/value.txt ${CMAKE_SOURCE_DIR}/value.h)\n"
                + "add_dependencies(x copy)\n");
    space.source("value.txt", "#define VALUE 1\n");
    assertThat(space.buildAndRun()).isEqualTo("cpu 1");
    space.source("value.txt", "#define VALUE 2\n");
    assertThat(cleanBuild(space)).contains("jni.cpp\n");
    assertThat(space.runJava("Lib")).isEqualTo("cpu 2");
  }

  @Test
  void anEditBehindAPrecompiledHeaderIsSeenAfterAClean() {
    Workspace space = checkout("p", "EARLY", "target_precompile_headers(x PRIVATE early.h)");
    for (String value : List.of("1", "2")) {
      cleanBuild(space.source("early.h", "#define EARLY " + value));
      assertThat(space.runJava("Lib")).isEqualTo("cpu " + value);
    }
  }

  @Test
  void theQuotesInAMacrosValueCount() {
    for (String value : List.of("1", "\"1\"")) {
      Workspace space =
          checkout("p", "sizeof(V)", "target_compile_definitions(x PRIVATE V=" + value + ")");
      cleanBuild(space);
      assertThat(space.runJava("Lib")).isEqualTo(value.equals("1") ? "cpu 4" : "cpu 2");
    }
  }

  @Test
  void anObjectIsNotCachedIfItsHeaderIsRewrittenAfterItsCompile() {
    Workspace space =
        checkout(
            "p",
            "VALUE",
            "add_custom_command(TARGET x PRE_LINK COMMAND"
                + " ${CMAKE_COMMAND} -E copy_if_different ${CMAKE_SOURCE_DIR}/value.txt"
                + " ${CMAKE_SOURCE_DIR}/value.h)");
    cleanBuild(space.source("value.txt", "#define VALUE 2\n"));
    cleanBuild(space);
    assertThat(space.runJava("Lib")).isEqualTo("cpu 2");
  }

  @Test
  void aProjectThatAsksWhetherAToolIsSetGetsTheSameAnswerEachTime() {
    Workspace space =
        before(
            checkout("p", "FIRST", "target_compile_definitions(x PRIVATE FIRST=${first})"),
            "set(first 0)\nif(NOT CMAKE_AR)\nset(first 1)\nendif()");
    cleanBuild(space);
    cleanBuild(space);
    assertThat(space.runJava("Lib")).isEqualTo("cpu 1");
  }

  @Test
  void compilerChecksAreReusedIfTheProjectAsksOnlyAboutAToolThatTheyDoNotSet() {
    Workspace space = checkout("p", "VALUE", "if(NOT DEFINED CMAKE_CUDA_HOST_COMPILER)\nendif()\n");
    assertThat(cleanBuild(space)).contains("CMakeCXXCompilerId");
    assertThat(cleanBuild(space)).doesNotContain("CMakeCXXCompilerId");
  }

  /** In each, "better" is a compiler that is installed between two builds, and then removed. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "find_program(BEST NAMES better g++ HINTS ${tools})\nset(CMAKE_CXX_COMPILER ${BEST})",
        "if(EXISTS ${tools}/better)\nset(CMAKE_CXX_COMPILER ${tools}/better)\nendif()",
        "execute_process(COMMAND sh -c \"ls ${tools}/better || ls ${tools}/g++\""
            + " OUTPUT_VARIABLE CMAKE_CXX_COMPILER OUTPUT_STRIP_TRAILING_WHITESPACE)"
      })
  void aProjectThatChoosesItsCompilerChoosesAgainAfterAClean(String choice) {
    Workspace space = before(checkout("p", "BETTER", ""), choice);
    space.source("value.h", "#ifndef BETTER\n#define BETTER 0\n#endif\n");
    cleanBuild(space);
    Path better = Workspace.script(folder.resolve("tools/better"), "exec g++ -DBETTER=1 \"$@\"");
    cleanBuild(space);
    assertThat(space.runJava("Lib")).isEqualTo("cpu 1");
    Disk.delete(better);
    cleanBuild(space);
    assertThat(space.runJava("Lib")).isEqualTo("cpu 0");
  }

  @Test
  void aProjectThatRefusesTheCachedCompilerGetsTheOneThatItChose() {
    String ifThere = "if(EXISTS ${tools}/better)\n%s\nendif()\n";
    String refusal =
        "if(NOT CMAKE_CXX_COMPILER MATCHES better$)\nmessage(FATAL_ERROR old)\nendif()";
    Workspace space =
        before(
            checkout("p", "VALUE", ifThere.formatted(refusal)),
            ifThere.formatted("set(CMAKE_CXX_COMPILER ${tools}/better)"));
    cleanBuild(space);
    Workspace.script(folder.resolve("tools/better"), "exec g++ \"$@\"");
    cleanBuild(space);
    assertThat(buildFile(space, "compile_commands.json")).contains("tools/better");
  }

  @Test
  void compilerChecksAreReusedIfTheProjectsChoiceOfAToolDoesNotRun() {
    Workspace space =
        before(checkout("p", "VALUE", ""), "if(SYCL)\nset(CMAKE_CXX_COMPILER icpx)\nendif()");
    assertThat(cleanBuild(space)).contains("CMakeCXXCompilerId");
    assertThat(cleanBuild(space)).doesNotContain("CMakeCXXCompilerId");
  }

  /** Puts code in front of project(). */
  private Workspace before(Workspace space, String code) {
    String rest = Disk.read(space.root.resolve("src/main/cuda/CMakeLists.txt"));
    return space.source(
        "CMakeLists.txt", "set(tools %s)\n%s\n%s".formatted(folder.resolve("tools"), code, rest));
  }

  @Test
  void whatTheProjectAsksAProgramForIsAskedAgain() {
    Workspace space =
        checkout(
            "p",
            "ANSWER",
            "execute_process(COMMAND printenv ASKED OUTPUT_VARIABLE answer"
                + " OUTPUT_STRIP_TRAILING_WHITESPACE)\n"
                + "target_compile_definitions(x PRIVATE ANSWER=${answer})\n");
    for (String answer : List.of("1", "2")) {
      space.environment.put("ASKED", answer);
      cleanBuild(space);
      assertThat(space.runJava("Lib")).isEqualTo("cpu " + answer);
    }
  }
}
