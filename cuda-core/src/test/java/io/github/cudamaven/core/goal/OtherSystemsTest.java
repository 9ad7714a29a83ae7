package io.github.cudamaven.core.goal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Programs;
import io.github.cudamaven.core.Wine;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.loader.format.NativeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Libraries loaded by JVMs of other systems. */
@Tag("slow")
class OtherSystemsTest {
  @TempDir Path folder;

  /**
   * Debian's 11.8 is the one toolkit with an Arm runtime to be had. It is unpacked aside, so its
   * paths need fixing.
   */
  private Path debianToolkit() {
    Path usr = Installed.slowTool("debian-cuda/usr");
    Path bin = usr.resolve("lib/nvidia-cuda-toolkit/bin");
    Disk.write(
        bin.resolve("nvcc.profile"),
        """
        NVVMIR_LIBRARY_DIR = %1$s/lib/nvidia-cuda-toolkit/libdevice
        PATH += $(_HERE_):%1$s/bin:
        INCLUDES += -I%1$s/include
        LIBRARIES =+ $(_SPACE_) -L%1$s/lib/x86_64-linux-gnu/stubs -L%1$s/lib/x86_64-linux-gnu
        """
            .formatted(usr));
    return bin;
  }

  @ParameterizedTest
  @CsvSource({"none,cpu 0", "11.8,cuda11 11080"})
  void anArmJvmUnderQemu(String version, String expected) {
    Path root = Installed.slowTool("arm64");
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .source(
                "jni.cpp",
                "int value();\n#ifndef HAVE_CUDA\nint value() { return 0; }\n#endif\n"
                    + Workspace.JNI.formatted("value()"))
            .source(
                "k.cu",
                Workspace.KERNEL
                    + "int value() { return cudaGetErrorName(cudaSuccess)[0] == 'c' ?"
                    + " CUDART_VERSION : -1; }");
    space.toolkits.add(debianToolkit().toString());
    space.versions = version;
    space.platforms = "linux-aarch64";
    space.build();
    assertThat(space.binary().tables().platform()).isEqualTo("linux-aarch64");
    assertThat(
            space
                .exec(
                    "qemu-aarch64",
                    "-L",
                    root,
                    root.resolve("usr/lib/jvm/java-17-openjdk-arm64/bin/java"),
                    "-Xint",
                    "-Dcuda.loader.directory=" + folder,
                    "-cp",
                    space.classPath(),
                    "Lib")
                .strip())
        .isEqualTo(expected);
  }

  @Test
  void aWindowsJvmUnderWineLoadsDllsInOrder() {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .source(
                "jni.cpp",
                "#include <string>\nextern \"C\" int base();\n"
                    + Workspace.JNI.formatted("std::stoi(std::to_string(base())) + sizeof(long)"));
    space.library(
        "base", space.write("base/base.c", "__declspec(dllexport) int base(void) { return 60; }"));
    space.links.add("base");
    space.library("x", space.root.resolve("src/main/cuda"));
    space.platforms = "windows-x86_64";
    space.build();
    assertThat(underWine(space, "Lib")).contains("cpu 64");
  }

  private String underWine(Workspace space, String... arguments) {
    space.environment.putAll(Wine.environment());
    return space.exec(
        Stream.concat(
                Stream.of(
                    "wine",
                    Wine.java(),
                    "-Dcuda.loader.directory=" + Wine.path(folder.resolve("extracted")),
                    "-cp",
                    Wine.classPath(space.classPath())),
                Arrays.stream(arguments))
            .toArray());
  }

  @Test
  void underWineTwoDllsOfOneNameStayApart() {
    List<Workspace> spaces = new ArrayList<>();
    for (int id = 1; id <= 2; id++) {
      Workspace space =
          LoadableJarsTest.withCore(
              folder.resolve("p" + id),
              "extern \"C\" __declspec(dllexport) int id() { return " + id + "; }");
      space.platforms = "windows-x86_64";
      space.java("SideBySide", Programs.SIDE_BY_SIDE).build();
      spaces.add(space);
    }
    assertThat(
            underWine(
                    spaces.get(0),
                    "SideBySide",
                    Wine.classPath(spaces.get(0).classPath()),
                    Wine.classPath(spaces.get(1).classPath()))
                .lines())
        .containsSequence("cpu 1", "cpu 2");
  }

  /** NVIDIA's real DLLs, in the layout of a CUDA 13 toolkit. MinGW stands in for MSVC. */
  @Test
  void underWineNvidiasDllsAreBundledOrComeFromTheClassPath() throws IOException {
    Path redist = Installed.slowTool("redist/cuda-redist-windows-x86_64.jar");
    Path toolkit = folder.resolve("toolkit");
    try (ZipFile zip = new ZipFile(redist.toFile())) {
      for (String name : List.of("nvrtc64_130_0.dll", "nvrtc-builtins64_133.dll")) {
        Disk.replace(
            toolkit.resolve("bin/x64/" + name),
            file ->
                Files.copy(
                    zip.getInputStream(zip.getEntry("org/bytedeco/cuda/windows-x86_64/" + name)),
                    file));
      }
    }
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning(
                """
                extern "C" int nvrtcCreateProgram(void**, const char*, const char*, int, void*, void*), nvrtcCompileProgram(void*, int, void*);
                int compile() { void* p; nvrtcCreateProgram(&p, "__global__ void k() {}", "k", 0, 0, 0); return nvrtcCompileProgram(p, 0, 0); }\
                """,
                "compile() + 7");
    Path imports = Disk.folder(toolkit.resolve("lib/x64")).resolve("imports.lib");
    space.exec(
        "x86_64-w64-mingw32-dlltool",
        "-l",
        imports,
        "-d",
        space.write(
            "nvrtc.def",
            "LIBRARY nvrtc64_130_0.dll\nEXPORTS\nnvrtcCreateProgram\nnvrtcCompileProgram\n"));
    space.links.add(imports.toString());
    space.platforms = "windows-x86_64";
    space.build();
    assertThat(space.results.get(0).manifest().files().get(0).linkedVersion("nvrtc64_130_0.dll"))
        .hasToString("13.3");
    assertThat(underWine(space, "Lib", "report"))
        .contains("not loaded", "it needs nvrtc64_130_0.dll");
    assertThat(underWine(space, "-Dcuda.home=Z:" + toolkit, "Lib")).contains("cpu 7");
    space.moreClassPath.add(redist);
    assertThat(underWine(space, "Lib")).contains("cpu 7");
    space.moreClassPath.clear();
    space.bundled.add("nvrtc");
    space.build();
    assertThat(space.results.get(0).manifest().files())
        .extracting(NativeFile::fileName)
        .containsExactly("x.dll", "nvrtc64_130_0.dll", "nvrtc-builtins64_133.dll");
    assertThat(underWine(space, "Lib")).contains("cpu 7");
  }
}
