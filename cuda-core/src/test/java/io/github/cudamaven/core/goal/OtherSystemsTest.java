package io.github.cudamaven.core.goal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Libraries loaded by JVMs of other systems and ages. */
@Tag("slow")
class OtherSystemsTest {
  @TempDir Path folder;

  @Test
  void java8() {
    Workspace space = Workspace.withLibrary(folder.resolve("p"), "8");
    space.java("Loaders", LoadingTest.LOADERS).build();
    assertThat(
            space
                .exec(
                    Installed.slowTool("jdk-8/bin/java"),
                    "-Dcuda.loader.directory=" + folder,
                    "-cp",
                    space.classPath(),
                    "Loaders",
                    space.classPath())
                .lines())
        .hasSize(20)
        .containsOnly("cpu 8");
  }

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
    Path java = Installed.slowTool("jdk-windows/Library/lib/jvm/bin/java.exe");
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
    space.environment.putAll(
        Map.of(
            "WINEPREFIX",
            Installed.TOOLS.resolve("wine").toString(),
            "WINEDEBUG",
            "-all",
            "WINEPATH",
            "Z:" + Installed.TOOLS.resolve("jdk-windows")));
    assertThat(space.exec("wine", java, "-cp", "Z:" + space.classPath().replace(":", ";Z:"), "Lib"))
        .contains("cpu 64");
  }
}
