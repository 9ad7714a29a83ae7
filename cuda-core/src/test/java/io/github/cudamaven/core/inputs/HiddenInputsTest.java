package io.github.cudamaven.core.inputs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.StaticArchives;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.process.ProcessResult;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs that a plain depfile does not show. Each changes the result, with CMake and without. */
class HiddenInputsTest {
  private static final String BLOB =
      "extern __attribute__((visibility(\"hidden\"))) const char blob[];";

  @TempDir Path folder;
  private Workspace space;

  /** Runs a test for a direct build and for a CMake build. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest(name = "cmake={0}")
  @ValueSource(booleans = {false, true})
  @interface BothBuilds {}

  private void create(boolean cmake, String declarations, String expression) {
    space = Workspace.withLibrary(folder.resolve("p"), "0").returning(declarations, expression);
    if (cmake) {
      space.withCmake("");
    }
  }

  /** The change turns 1 into 2, in the build folder and for a build that only has the cache. */
  private void assertSeen(Runnable change) {
    assertThat(space.buildAndRun()).endsWith(" 1");
    change.run();
    assertThat(space.buildAndRun()).endsWith(" 2");
    if (space.cmake == null) {
      Disk.delete(space.root.resolve("target/cuda"));
      assertThat(space.buildAndRun()).endsWith(" 2");
    }
  }

  private void assertNothingIsBuiltAgain() {
    space.build();
    assertThat(space.logText()).doesNotContain("[1/", "Configuring");
  }

  @BothBuilds
  void aLinkOnASystemIncludePathMoves(boolean cmake) {
    create(cmake, "#include <c.h>", "C");
    List.of(1, 2).forEach(v -> Disk.write(folder.resolve("v" + v + "/c.h"), "#define C " + v));
    Workspace.link(folder.resolve("current"), Path.of("v1"));
    space.compilerOptions.addAll(List.of("-isystem", folder + "/current"));
    assertSeen(() -> Workspace.link(folder.resolve("current"), Path.of("v2")));
    assertNothingIsBuiltAgain();
  }

  @Test
  void aSystemHeaderThatIsALinkMovesUnderNvcc() {
    create(false, "int value();", "value()");
    space
        .cuda("12.4")
        .source("k.cu", "#include <config.h>\n" + Workspace.KERNEL + "int value() { return C; }");
    List.of(1, 2).forEach(v -> Disk.write(folder.resolve(v + ".h"), "#define C " + v));
    Workspace.link(folder.resolve("sdk/config.h"), folder.resolve("1.h"));
    space.nvccOptions.add("-isystem=" + folder + "/sdk");
    assertSeen(() -> Workspace.link(folder.resolve("sdk/config.h"), folder.resolve("2.h")));
    assertNothingIsBuiltAgain();
  }

  @BothBuilds
  void aFileThatAMacroEmbedsChanges(boolean cmake) {
    Path data = Disk.write(folder.resolve("a blob"), "1");
    create(
        cmake,
        "#define EMBED(p) asm(\".section .rodata\\n"
            + "blob: .incbin \\\"\" p \"\\\"\\n"
            + ".text\");\n"
            + "EMBED(\""
            + data
            + "\")"
            + BLOB,
        "blob[0] - '0'");
    assertSeen(() -> Disk.write(data, "2"));
    if (!cmake) {
      assertNothingIsBuiltAgain();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nvcc", "-flto", "clang++"})
  void aFileThatARawStringEmbedsChanges(String how) {
    String code =
        "asm(R\"(.section .rodata\nblob: .incbin \"blob.bin\"\n.text)\");"
            + BLOB
            + "int value() { return blob[0] - '0'; }";
    create(false, "int value();", "value()");
    space.source("blob.bin", "1");
    switch (how) {
      case "nvcc" -> space.cuda("13.0").source("k.cu", Workspace.KERNEL + code);
      case "clang++" ->
          space.source("v.cpp", code).hostCompiler = Installed.program(how).toString();
      default -> {
        space.source("v.cpp", code).write("blob.bin", "1");
        space.compilerOptions.add(how);
      }
    }
    assertSeen(() -> space.source("blob.bin", "2").write("blob.bin", "2"));
  }

  @BothBuilds
  void aHeaderOutsideTheCheckoutFindsAFileThatComesAndGoes(boolean cmake) {
    create(cmake, "#include <lib.h>", "E");
    space.includes.add(
        Disk.write(
                folder.resolve("sdk/lib.h"),
                "#if __has_include(<user/config.h>)\n#define E 2\n#else\n#define E 1\n#endif")
            .getParent());
    space.includes.add(space.root.resolve("absent so far"));
    assertSeen(() -> space.write("absent so far/user/config.h", ""));
    Disk.delete(space.root.resolve("absent so far/user/config.h"));
    assertThat(space.buildAndRun()).isEqualTo("cpu 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "#define LIB_HAS_INCLUDE(x) __has_include(x)\n#if LIB_HAS_INCLUDE(\"opt.h\")",
        "#define ASK(x) __has_include(#x)\n#if ASK(opt.h)",
        "#define ASK(x) __has_include(<x.h>)\n#if ASK(opt)",
        "#define NAME \"opt.h\"\n#if __has_include(NAME)",
        "#define ASK __has_include\n#if ASK(<opt.h>)",
        "#if __has_in\\\nclude(\"opt.h\")",
        "#if 0\n#elif defined(__has_include) && \\\n __has_include /* why */ ( \"../cuda/opt.h\" )"
      })
  void aFileThatIsAskedForThroughAMacroAppears(String condition) {
    create(false, condition + "\n#define D 2\n#else\n#define D 1\n#endif", "D");
    assertSeen(() -> space.source("opt.h", ""));
    assertNothingIsBuiltAgain();
  }

  @ParameterizedTest
  @ValueSource(strings = {"13.2"})
  void anUnrelatedFileDoesNotRecompileThrust(String version) {
    create(false, "", "1");
    space
        .cuda(version)
        .source("k.cu", "#include <thrust/pair.h>\n#include <cuda/std/atomic>\n" + Workspace.KERNEL)
        .build();
    space.source("other.h", "");
    assertNothingIsBuiltAgain();
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"12.4"})
  void norThatOfAnOlderToolkit(String version) {
    anUnrelatedFileDoesNotRecompileThrust(version);
  }

  @BothBuilds
  void aHeaderShadowsInAFolderThatANestedResponseFileNames(boolean cmake) {
    create(cmake, "#include <f.h>", "F");
    Disk.write(folder.resolve("second/f.h"), "#define F 1");
    Path inner =
        Disk.write(
            folder.resolve("inner"), "'-I" + folder + "/the first'\n-I " + folder + "/second");
    space.compilerOptions.add("@" + Disk.write(folder.resolve("outer"), "@" + inner));
    assertSeen(() -> Disk.write(folder.resolve("the first/f.h"), "#define F 2"));
    Disk.write(inner, "-I" + folder + "/second");
    assertThat(space.buildAndRun()).isEqualTo("cpu 1");
  }

  @BothBuilds
  void aScriptThatALinkerScriptIncludesChanges(boolean cmake) {
    create(
        cmake,
        "extern \"C\" { int one() { return 1; } int two() { return 2; } int chosen(); }",
        "chosen()");
    Path inner = Disk.write(folder.resolve("inner.ld"), "chosen = one;");
    space.linkerOptions.add(
        "-Wl," + Disk.write(folder.resolve("outer.ld"), "INCLUDE \"" + inner + "\""));
    assertSeen(() -> Disk.write(inner, "chosen = two;"));
    assertNothingIsBuiltAgain();
  }

  @BothBuilds
  void aMemberOfAThinArchiveChanges(boolean cmake) {
    create(cmake, "extern \"C\" int s();", "s()");
    IntConsumer member =
        value ->
            space.exec(
                "gcc", "-c", "-fPIC", space.write("s.c", "int s(void) { return " + value + "; }"));
    member.accept(1);
    space.exec("ar", "rcT", "libs.a", "s.o");
    link(space.root + "/libs.a");
    assertSeen(() -> member.accept(2));
  }

  @BothBuilds
  void aLibraryAppearsEarlierOnTheSearchPath(boolean cmake) {
    create(cmake, "extern \"C\" int s();", "s()");
    StaticArchives.ofC(space, "second/libs.a", "int s(void) { return 1; }");
    space.linkerOptions.addAll(
        List.of("-Wl,-L" + space.root + "/first,-L" + space.root + "/second"));
    link("s");
    assertSeen(() -> StaticArchives.ofC(space, "first/libs.a", "int s(void) { return 2; }"));
  }

  private void link(String library) {
    space.links.add(library);
    if (space.cmake != null) {
      space.withCmake("target_link_libraries(x " + library + ")\n");
    }
  }

  @Test
  void aSharedLibraryOfTheCompilerChanges() {
    create(false, "", "WHICH");
    IntConsumer library =
        value ->
            space.exec(
                "gcc",
                "-shared",
                "-fPIC",
                "-o",
                folder + "/libwhich.so",
                Disk.write(
                    folder.resolve("which.c"), "const char* which = \"-DWHICH=" + value + "\";"));
    library.accept(1);
    // A driver that is too large to be taken for a script.
    Path driver =
        Disk.write(
            folder.resolve("driver.c"),
            """
            #include <string.h>
            #include <unistd.h>
            extern char* which;
            char padding[1 << 17] = {1};
            int main(int count, char** given) {
              char* all[count + 2];
              memcpy(all, given, count * sizeof(char*));
              all[0] = "/usr/bin/g++", all[count] = which, all[count + 1] = 0;
              return execv(all[0], all);
            }\
            """);
    space.exec(
        "gcc", driver, "-o", folder + "/g++", "-L" + folder, "-lwhich", "-Wl,-rpath," + folder);
    space.hostCompiler = folder + "/g++";
    assertSeen(() -> library.accept(2));
  }

  @BothBuilds
  void aWrapperScriptLeadsToAnotherCompiler(boolean cmake) {
    create(cmake, "", "WHICH");
    space.hostCompiler =
        Workspace.script(folder.resolve("wrapper"), "exec chosen-cxx \"$@\"").toString();
    Workspace.script(folder.resolve("second/chosen-cxx"), "exec g++ -DWHICH=1 \"$@\"");
    space.environment.put("PATH", folder + "/first:" + folder + "/second:/usr/bin:/bin");
    assertSeen(
        () -> Workspace.script(folder.resolve("first/chosen-cxx"), "exec g++ -DWHICH=2 \"$@\""));
    assertNothingIsBuiltAgain();
  }

  @ParameterizedTest
  @ValueSource(strings = {"g++", "clang++"})
  void aLinkerWithNoDependencyFileIsTracedAndAScriptIsNeverCached(String compiler) {
    create(false, "extern \"C\" int s();", "s()");
    space.hostCompiler =
        Workspace.script(
                folder.resolve("old"),
                "case \"$*\" in *--help*|*--dependency-file*) exit 1;; esac; exec "
                    + Installed.program(compiler)
                    + " \"$@\"")
            .toString();
    StaticArchives.ofC(space, "lib/libs.a", "int s(void) { return 1; }");
    space.linkerOptions.addAll(List.of("-Llib", "-ls"));
    assertSeen(() -> StaticArchives.ofC(space, "lib/libs.a", "int s(void) { return 2; }"));
    assertNothingIsBuiltAgain();
    space.linkerOptions.add(space.write("more.ld", "unused = 1;").toString());
    space.build();
    space.build();
    assertThat(space.logText())
        .contains("link libx.so (its inputs were not all known)")
        .doesNotContain("WARN");
  }

  @Test
  void aPrecompiledHeaderInAFolderFromWhichNothingElseIsReadChanges() {
    create(false, "#include \"sub/v.h\"", "V");
    Path header = space.write("src/main/cuda/sub/v.h", "");
    IntConsumer precompile =
        value ->
            space.exec(
                "g++",
                "-O3",
                "-fPIC",
                "-o",
                header + ".gch",
                Disk.write(folder.resolve("other.h"), "#define V " + value));
    precompile.accept(1);
    assertSeen(() -> precompile.accept(2));
    assertThat(space.logText()).doesNotContain("WARN");
  }

  @ParameterizedTest
  @CsvSource({"false,__TIME__", "true,__TIME__", "false,STAMP", "true,STAMP"})
  void aSourceThatUsesTheTimeIsCompiledInEveryBuild(boolean cmake, String macro) {
    create(cmake, "", "sizeof(" + macro + ")");
    space.source("other.cpp", "// __DATE__ in a comment is no use of it");
    if (macro.equals("STAMP")) {
      space.compilerOptions.add("-DSTAMP=__TIME__");
    }
    space.build();
    space.build();
    assertThat(space.logText()).containsPattern("jni.cpp\\S* \\(its inputs were not all known");
    assertThat(space.logText().contains("other.cpp")).isEqualTo(macro.equals("STAMP"));
    Disk.delete(space.root.resolve("target/cuda"));
    space.build();
    assertThat(space.logText()).doesNotContainPattern("jni.cpp\\S* from the cache");
  }

  @Test
  void aPrecompiledHeaderAppears() {
    create(false, "", "V");
    space.compilerOptions.addAll(List.of("-include", space.write("v.h", "#define V 1").toString()));
    assertSeen(
        () ->
            space.exec(
                "g++",
                "-O3",
                "-fPIC",
                "-o",
                "v.h.gch",
                Disk.write(folder.resolve("other.h"), "#define V 2")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file(READ ../../../value v)\nfile(WRITE ${CMAKE_BINARY_DIR}/v.h \"${v}\")",
        "execute_process(COMMAND cp ${CMAKE_SOURCE_DIR}/../../../value ${CMAKE_BINARY_DIR}/v.h)",
        "add_custom_command(OUTPUT v.h COMMAND cp ${CMAKE_SOURCE_DIR}/../../../value v.h)\n"
            + "target_sources(x PRIVATE v.h)"
      })
  void aFileThatCmakeCodeReadsChanges(String code) {
    create(true, "const int v =\n#include \"v.h\"\n;", "v");
    space
        .withCmake(code + "\ntarget_include_directories(x PRIVATE ${CMAKE_BINARY_DIR})\n")
        .write("value", "1");
    assertSeen(() -> space.write("value", "2"));
    assertNothingIsBuiltAgain();
  }

  @Test
  void aLibraryWithAVersionIsLinkedAgainAndNotOnlyItsLink() {
    create(
        true,
        "extern \"C\" { int one() { return 1; } int two() { return 2; } int chosen(); }",
        "chosen()");
    Path script = space.write("x.ld", "chosen = one;");
    space.withCmake(
        "set_target_properties(x PROPERTIES VERSION 1.2.3 SOVERSION 1 LINK_FLAGS -Wl,"
            + script
            + ")\n");
    assertSeen(() -> Disk.write(script, "chosen = two;"));
    assertNothingIsBuiltAgain();
  }

  @Test
  void aFileInAFolderThatCmakeCopiesChanges() {
    create(true, "#include <copied/n.h>", "N");
    space
        .source("copied/n.h", "#define N 1")
        .withCmake(
            "file(COPY copied DESTINATION ${CMAKE_BINARY_DIR})\n"
                + "target_include_directories(x PRIVATE ${CMAKE_BINARY_DIR})\n");
    assertSeen(() -> space.source("copied/n.h", "#define N 2"));
    assertNothingIsBuiltAgain();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "configure_file(n.txt n.h)",
        "add_custom_command(OUTPUT n.h COMMAND cp ${CMAKE_SOURCE_DIR}/n.txt n.h)\n"
            + "target_sources(x PRIVATE n.h)"
      })
  void aHeaderThatCmakeNoLongerMakesIsGone(String code) {
    Installed.program("ninja");
    create(true, "#include <n.h>", "N");
    String folders = "\ntarget_include_directories(x PRIVATE ${CMAKE_BINARY_DIR} include)\n";
    space
        .source("n.txt", "#define N 1")
        .source("include/n.h", "#define N 2")
        .withCmake(code + folders)
        .build();
    space.source("other.cpp", "").build();
    assertThat(space.logText()).contains("Configuring").doesNotContain("jni.cpp.o");
    assertSeen(() -> space.withCmake(folders));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "if(EXISTS ${CMAKE_SOURCE_DIR}/../fast.txt)\nset(N 2)\nendif()",
        "include(../fast.txt OPTIONAL)"
      })
  void aFileThatCmakeAsksForAppears(String code) {
    create(true, "", "N");
    space.withCmake("set(N 1)\n" + code + "\ntarget_compile_definitions(x PRIVATE N=${N})\n");
    assertSeen(() -> space.source("../fast.txt", "set(N 2)"));
    assertNothingIsBuiltAgain();
  }

  @Test
  void aLinterThatCmakeRunsGetsNoFlagOfGccs() {
    create(true, "", "1");
    Path linter =
        Workspace.script(
            folder.resolve("tidy"),
            "case \"$*\" in *canonical*) echo unknown argument; exit 1;; esac; touch "
                + folder
                + "/linted");
    assertThat(
            space
                .withCmake("set_target_properties(x PROPERTIES CXX_CLANG_TIDY " + linter + ")\n")
                .buildAndRun())
        .isEqualTo("cpu 1");
    assertThat(folder.resolve("linted")).exists();
  }

  @Test
  void underCmakeOnlyTheObjectThatReadsAFileIsBuiltAgain() {
    create(true, "#if __has_include(\"opt.h\")\n#define D 2\n#else\n#define D 1\n#endif", "D");
    space.source("other.cpp", "int other;").build();
    assertThat(space.source("opt.h", "").buildAndRun()).isEqualTo("cpu 2");
    assertThat(space.logText()).contains("jni.cpp.o").doesNotContain("other.cpp.o");
  }

  @BothBuilds
  void anIncludeFolderIsSwappedDuringTheCompile(boolean cmake) {
    create(cmake, "#include <sub/cfg.h>", "V");
    space.includes.add(space.write("inc/sub/cfg.h", "#define V 1").getParent().getParent());
    space.write("new/cfg.h", "#define V 2");
    afterTheFirstCompile(() -> space.exec("sh", "-c", "mv inc/sub old; mv new inc/sub"));
    assertThat(space.buildAndRun()).isEqualTo("cpu 2");
  }

  @BothBuilds
  void aShadowingHeaderAppearsDuringTheCompile(boolean cmake) {
    create(cmake, "#include \"cfg.h\"", "V");
    space.includes.add(space.write("inc/cfg.h", "#define V 1").getParent());
    afterTheFirstCompile(() -> space.source("cfg.h", "#define V 2"));
    assertThat(space.buildAndRun()).isEqualTo("cpu 2");
  }

  private void afterTheFirstCompile(Runnable edit) {
    space.runner =
        command -> {
          ProcessResult result = new LocalProcessRunner().run(command);
          if (command.arguments().contains("-c") || command.arguments().contains("all")) {
            space.runner = new LocalProcessRunner();
            edit.run();
          }
          return result;
        };
    space.build();
  }

  @Test
  void anOutputThatCannotBeWrittenLeavesItsCacheEntry() {
    create(false, "", "1");
    space.build();
    Path objects = space.root.resolve("target/cuda/linux-x86_64-cpu/obj");
    Disk.delete(objects);
    Disk.write(objects, "a file in the folder's place");
    assertThatThrownBy(space::build).isInstanceOf(UncheckedIOException.class);
    Disk.delete(objects);
    space.build();
    assertThat(space.logText())
        .contains("jni.cpp (its output is missing or altered) from the cache");
  }
}
