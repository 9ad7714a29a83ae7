package io.github.cudamaven.core.cmake;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.StaticArchives;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.loader.format.NativeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With the system's CMake 3 and conda-forge's CMake 4. */
class CmakeBuildTest {
  private static final String CPU_LIBRARY = "add_library(x SHARED jni.cpp v.cpp)\n";
  private static final String MODERN =
      "project(p LANGUAGES CXX CUDA)\nadd_library(x SHARED jni.cpp k.cu)\n";

  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    Installed.program("cmake");
    space =
        Workspace.withLibrary(folder.resolve("my project"), "0")
            .source("jni.cpp", "int value();\n" + Workspace.JNI.formatted("value()"))
            .source("k.cu", Workspace.KERNEL + "int value() { return CUDART_VERSION; }");
    space.cmake =
        new CmakeProject(space.root.resolve("src/main/cuda"), List.of(), null, Map.of(), null);
  }

  private Workspace lists(String text) {
    return space.source("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\n" + text);
  }

  private void cmake4(boolean withNinja) {
    Workspace.link(folder.resolve("bin/cmake"), Installed.tool("tools/bin/cmake"));
    for (String program :
        withNinja
            ? List.<String>of()
            : List.of("g++", "gcc", "make", "ld", "as", "ar", "uname", "sh")) {
      Workspace.link(folder.resolve("bin/" + program), Installed.program(program));
    }
    space.environment.put("PATH", folder.resolve("bin") + (withNinja ? ":/usr/bin:/bin" : ""));
  }

  @Test
  void theChosenToolkitWinsAndANewOneGetsANewBuildFolder() {
    space.environment.put("CUDACXX", Installed.toolkit("13.2").resolve("bin/nvcc").toString());
    assertThat(lists(MODERN).cuda("12.4").buildAndRun()).isEqualTo("cuda12 12040");
    space.build();
    assertThat(space.logText()).doesNotContain("Configuring", "Building CUDA");
    cmake4(true);
    assertThat(space.cuda("12.9").buildAndRun()).isEqualTo("cuda12 12090");
    assertThat(space.logText()).contains("(the toolkit changed)");
  }

  @ParameterizedTest
  @CsvSource({"12.9,true"})
  void findPackageGetsTheChosenToolkitWithNoRpath(String version, boolean newCmake) {
    if (newCmake) {
      cmake4(false);
    }
    space.source(
        "v.cpp",
        "#include <cuda.h>\n"
            + "#include <cuda_runtime_api.h>\n"
            + "int value() { int v; cuInit(0); cudaRuntimeGetVersion(&v); return v; }");
    lists(
            "project(p CXX)\n"
                + "find_package(CUDAToolkit REQUIRED)\n"
                + "find_package(JNI REQUIRED)\n"
                + "add_library(x SHARED jni.cpp v.cpp)\n"
                + "target_link_libraries(x CUDA::cudart CUDA::cuda_driver ${JNI_LIBRARIES})\n")
        .cuda(version)
        .build();
    assertThat(space.binary().tables().needs())
        .contains("libcuda.so.1", "libcudart.so." + version.substring(0, 2));
    assertThat(space.binary().tables().searchPaths()).containsExactly("$ORIGIN");
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"13.0,false"})
  void soDoesFindPackageOfCmake3(String version, boolean newCmake) {
    findPackageGetsTheChosenToolkitWithNoRpath(version, newCmake);
  }

  @ParameterizedTest
  @CsvSource({"12.4,false,cuda12 12040"})
  void theOldFindCudaGetsTheChosenToolkit(String version, boolean newCmake, String expected) {
    if (newCmake) {
      cmake4(true);
    }
    assertThat(
            lists(
                    "project(p C CXX)\n"
                        + "find_package(CUDA REQUIRED)\n"
                        + "cuda_add_library(x SHARED jni.cpp k.cu)\n")
                .cuda(version)
                .buildAndRun())
        .isEqualTo(expected);
    assertThat(Text.join(space.binary().architectures())).isEqualTo("sm_80");
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"13.0,true,cuda13 13000"})
  void soDoesFindCudaOfCmake4(String version, boolean newCmake, String expected) {
    theOldFindCudaGetsTheChosenToolkit(version, newCmake, expected);
  }

  @Test
  void aProjectThatForcesAnotherToolkitOrArchitectureIsRefused() {
    assertThat(
            lists("set(CMAKE_CUDA_COMPILER " + Installed.toolkit("12.9") + "/bin/nvcc)\n" + MODERN)
                .cuda("12.4")
                .refusal())
        .contains("cuda-version", "CUDA 12.9.86", "CUDA 12.4.131");
    assertThat(
            lists(MODERN + "set_target_properties(x PROPERTIES CUDA_ARCHITECTURES 75)\n").refusal())
        .contains("architectures: libx.so lacks sm_80");
  }

  @Test
  void changesThatCmakeWouldMissAreSeen() throws IOException {
    space
        .source("v.cpp", "#include \"v.h\"\nint value() { return V + E + P; }")
        .source("v.h", "#define V 1")
        .source(
            "CMakePresets.json",
            "{\"version\":3,\"configurePresets\":[{\"name\":\"ci\",\"cacheVariables\":{\"P\":\"100\"}}]}")
        .environment
        .put("OPTIX_HINT", "10");
    space.cmake =
        new CmakeProject(space.cmake.sourceFolder(), List.of("x"), "ci", Map.of("NAME", "x"), null);
    lists(
        "project(p CXX)\n"
            + "file(GLOB files *.cpp)\n"
            + "add_library(${NAME} SHARED ${files})\n"
            + "add_library(other SHARED v.cpp)\n"
            + "set(E $ENV{OPTIX_HINT} CACHE STRING \"\")\n"
            + "add_compile_definitions(E=${E} P=${P})\n");
    assertThat(space.buildAndRun()).isEqualTo("cpu 111");
    assertThat(space.results.get(0).manifest().files()).hasSize(1);
    Path header = space.root.resolve("src/main/cuda/v.h");
    FileTime time = Files.getLastModifiedTime(header);
    Files.setLastModifiedTime(Files.writeString(header, "#define V 2"), time);
    assertThat(space.buildAndRun()).isEqualTo("cpu 112");
    space.environment.put("OPTIX_HINT", "20");
    assertThat(space.buildAndRun()).isEqualTo("cpu 122");

    assertThat(space.source("new.cpp", "nope").refusal()).contains("new.cpp:[1,1] error");
  }

  @Test
  void aStubOfTheChosenToolkitIsItsOwn() {
    space.source(
        "v.cpp", "#include <nvrtc.h>\nint value() { int v; return nvrtcVersion(&v, &v); }");
    lists(
            "project(p CXX)\n"
                + "find_package(CUDA)\n"
                + "find_library(NVRTC nvrtc)\n"
                + "cuda_add_library(x SHARED jni.cpp v.cpp)\n"
                + "target_link_libraries(x ${NVRTC})\n")
        .cuda("12.9")
        .build();
    assertThat(space.binary().tables().needs()).contains("libnvrtc.so.12");
  }

  @Test
  void aNewDefaultOfACacheVariableIsSeen() {
    space.source("v.cpp", "int value() { return D; }");
    String text =
        "project(p CXX)\nset(D %d CACHE STRING \"\")\n"
            + CPU_LIBRARY
            + "target_compile_definitions(x PRIVATE D=${D})\n";
    assertThat(lists(text.formatted(10)).buildAndRun()).isEqualTo("cpu 10");
    assertThat(lists(text.formatted(20)).buildAndRun()).isEqualTo("cpu 20");
  }

  @Test
  void aShadowingHeaderIsSeen() {
    space.includes.add(Disk.folder(space.root.resolve("first")));
    space.includes.add(space.write("second/v.h", "#define V 1").getParent());
    space.source("v.cpp", "#include \"v.h\"\nint value() { return V; }");
    assertThat(lists("project(p CXX)\n" + CPU_LIBRARY).buildAndRun()).isEqualTo("cpu 1");
    space.write("first/v.h", "#define V 2");
    assertThat(space.buildAndRun()).isEqualTo("cpu 2");
  }

  @Test
  void anArchiveThatIsReplacedByAnOlderOneIsSeen() {
    space.source("v.cpp", "extern \"C\" int vendored();\nint value() { return vendored(); }");
    lists(
        "project(p CXX)\n"
            + CPU_LIBRARY
            + "target_link_libraries(x \"${CMAKE_SOURCE_DIR}/../../../libv.a\")\n");
    for (int value : List.of(100, 200)) {
      assertThat(
              StaticArchives.ofC(space, "libv.a", "int vendored(void) { return " + value + "; }")
                  .toFile()
                  .setLastModified(1000))
          .isTrue();
      assertThat(space.buildAndRun()).isEqualTo("cpu " + value);
    }
  }

  @Test
  void anIncludeFolderThatNvccsShellWouldExpandIsRefused() {
    lists(MODERN).cuda("13.0").includes.add(space.root.resolve("$(touch hit)"));
    assertThat(space.refusal()).contains("'$'");
  }

  @Test
  void crossBuildsForWindows() {
    Installed.program("x86_64-w64-mingw32-g++");
    space.source("v.cpp", "int value() { return 1; }").platforms = "windows-x86_64";
    lists("project(p CXX)\nadd_library(x SHARED jni.cpp v.cpp)\n").build();
    assertThat(space.binary().tables().platform()).isEqualTo("windows-x86_64");
    assertThat(space.results.get(0).manifest().files())
        .extracting(NativeFile::name)
        .containsExactly("x");
  }

  @Test
  void badInputShowsTheRelevantPartOfTheLog() {
    assertThat(lists("project(p NONE)\nmessage(FATAL_ERROR \"no frobnicator\")\n").refusal())
        .contains("CMake Error at CMakeLists.txt:3", "no frobnicator", "cmake-configure.log");
    assertThat(lists("project(p CXX)\nadd_library(x STATIC jni.cpp)\n").refusal())
        .contains("no shared library", "x (STATIC_LIBRARY)");
    space.hostCompiler = Installed.program("g++").toString();
    space.environment.put("PATH", folder.toString());
    assertThat(space.refusal()).contains("no cmake on PATH");
  }

  @Test
  void nvccGetsTheCoresThatNoOtherCompileNeeds() {
    Path calls = folder.resolve("calls");
    // nvcc starts its host compiler through a shell, so its command line is one of these two.
    space.hostCompiler =
        Workspace.script(
                folder.resolve("tools/g++"),
                "cat /proc/$PPID/cmdline /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/cmdline >> '"
                    + calls
                    + "'\nexec /usr/bin/g++ \"$@\"")
            .toString();
    space.architectures = "75-real,80-real";
    lists(MODERN + "add_library(unused STATIC EXCLUDE_FROM_ALL jni.cpp)").cuda("12.9").build();
    assertThat(Disk.read(calls)).contains("k.cu.o").doesNotContain("--threads");

    space.source("k.cu", Workspace.KERNEL + "int value() { return 7; }").build();
    assertThat(Disk.read(calls)).contains("nvcc\0--threads\0" + 2);
    space.build();
    assertThat(space.logText()).doesNotContain("k.cu");

    space.nvccOptions.add("--threads=1");
    space.build();
    Disk.delete(calls);
    space.source("k.cu", Workspace.KERNEL + "int value() { return 8; }").build();
    assertThat(Disk.read(calls)).contains("--threads").doesNotContain("nvcc\0--threads");
  }
}
