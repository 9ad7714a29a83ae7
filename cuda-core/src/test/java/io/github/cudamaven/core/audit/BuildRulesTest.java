package io.github.cudamaven.core.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.binary.Evidence;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each build rule fires on a real fault, and stays silent once that is fixed. */
class BuildRulesTest {
  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    space = Workspace.withLibrary(folder.resolve("p"), "1");
  }

  private void calls(String declarations, String expression) {
    space.source("jni.cpp", declarations + "\n" + Workspace.JNI.formatted(expression));
  }

  @Test
  void aMissingExportShowsTheSignature() {
    space.source(
        "jni.cpp",
        "#include <jni.h>\nJNIEXPORT jint JNICALL Java_Lib_value(JNIEnv*, jclass) { return 1; }\n");
    assertThat(space.refusal())
        .contains(
            "jni-missing", "extern \"C\" JNIEXPORT jint JNICALL Java_Lib_value(JNIEnv *, jclass)");
    assertThat(space.root.resolve("target/a-1.0-linux-x86_64-cpu.jar")).doesNotExist();
    space
        .source(
            "load.cpp",
            "#include <jni.h>\njint JNI_OnLoad(JavaVM*, void*) { return JNI_VERSION_1_8; }")
        .build();
    assertThat(space.logText()).contains("WARN jni-missing");
    space.build();
    assertThat(space.logText()).contains("WARN jni-missing");
  }

  @Test
  void anUnresolvedSymbolCanBeAllowed() {
    calls("extern \"C\" int nowhere();", "nowhere()");
    assertThat(space.refusal())
        .contains("unresolved-symbol", "nowhere", "-Dcuda.allow=unresolved-symbol");
    space.allow.add("Unresolved_Symbol");
    assertThat(space.build()).exists();
    assertThat(space.logText()).contains("WARN unresolved-symbol");
  }

  @Test
  void aThirdPartyLibraryIsShippedOrDeclared() {
    Disk.folder(space.root.resolve("third"));
    space.exec(
        "gcc",
        "-shared",
        "-fPIC",
        "-Wl,-soname,libthird.so.2",
        "-o",
        "third/libthird.so",
        space.write("t.c", "int third(void) { return 33; }"));
    calls("extern \"C\" int third();", "third()");
    space.linkerOptions.addAll(List.of("-Lthird", "-lthird"));
    assertThat(space.refusal()).contains("dependency", "libthird.so.2", "<bundledLibraries>");
    space.provided.add("third");
    assertThat(space.buildAndRun()).contains("libthird.so.2: cannot open");
    space.provided.clear();
    space.bundled.add("third");
    space.build();
    Disk.delete(space.root.resolve("third"));
    assertThat(space.runJava("Lib")).isEqualTo("cpu 33");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/opt/build/lib", "$ORIGIN/stubs"})
  void aBuildPathIsRefused(String path) {
    space.linkerOptions.add("-Wl,-rpath," + path);
    assertThat(space.refusal()).contains("build-path", path);
    space.linkerOptions.set(0, "-Wl,-rpath,$ORIGIN/../lib");
    assertThat(space.build()).exists();
  }

  @Test
  void glibcIsMetOrTheBuildFails() {
    calls("#include <unistd.h>", "gettid()");
    space.maxGlibc = "2.17";
    assertThat(space.refusal()).contains("glibc: libx.so needs GLIBC_2.30", "-Dcuda.provision");
    space.maxGlibc = "2.30";
    space.build();
    assertThat(space.results.get(0).summary()).contains("glibc 2.30");
  }

  @Test
  void aStaticLibraryFromAnotherToolkitIsCaughtInTheBytes() {
    space.exec(
        Installed.toolkit("12.4").resolve("bin/nvcc"),
        "-lib",
        "-arch=sm_80",
        "-Xcompiler",
        "-fPIC",
        "-o",
        "libold.a",
        space.write("old.cu", Workspace.KERNEL + "int old() { return 1; }"));
    calls("int old();", "old()");
    space.links.add("./libold.a");
    assertThat(space.cuda("12.9").refusal()).contains("cuda-version", "CUDA 12.4", "CUDA 12.9");
    assertThat(space.cuda("12.4").build()).exists();
  }

  @Test
  void theEnvironmentCannotBringInAnotherToolkit() {
    Path other = Installed.toolkit("12.9").resolve("targets/x86_64-linux");
    space.environment.putAll(
        Map.of(
            "CPATH",
            other + "/include",
            "LIBRARY_PATH",
            other + "/lib",
            "LD_RUN_PATH",
            other + "/lib",
            "NVCC_APPEND_FLAGS",
            "-L" + other + "/lib",
            "NVCC_PREPEND_FLAGS",
            "-I" + other + "/include"));
    space.linkerOptions.add("-L" + other + "/lib");
    calls("#include <cuda_runtime.h>\nint header();", "header() == CUDART_VERSION ? header() : 0");
    assertThat(
            space
                .cuda("12.4")
                .source("k.cu", "int header() { return CUDART_VERSION; }")
                .buildAndRun())
        .isEqualTo("cuda12 12040");
    assertThat(space.binary().evidence())
        .extracting(Evidence::source)
        .contains("CUDA runtime 12.4");
    assertThat(space.logText()).contains("CPATH LD_RUN_PATH LIBRARY_PATH NVCC_APPEND_FLAGS");
  }

  @Test
  void thePomCannotBringInAnotherToolkit() {
    Path other = Installed.toolkit("12.9").resolve("targets/x86_64-linux");
    calls("#include <cuda_runtime_api.h>", "CUDART_VERSION");
    space.cuda("12.4").compilerOptions.add("-I" + other + "/include");
    assertThat(space.refusal()).contains("cuda-version: the build read " + other + "/include/");
    space.compilerOptions.clear();
    space.includes.add(other.resolve("include"));
    assertThat(space.refusal()).contains("cuda-version: the include folder");
    space.includes.clear();
    space.linkerOptions.add(other + "/lib/libcurand.so");
    assertThat(space.refusal()).contains("cuda-version: the build read", "libcurand.so");
  }

  @Test
  void aLibraryIsNeverBorrowed() {
    space.cuda("13.2").links.add("cublas");
    space.exec("gcc", "-shared", "-o", "libcublas.so", space.write("t.c", "int f;"));
    space.linkerOptions.add("-L.");
    space.environment.put("LIBRARY_PATH", space.root.toString());
    assertThat(space.refusal()).contains("<links> names cublas", "CUDA 13.2");
  }

  @Test
  void theProjectsCopyOfALibraryWinsOverTheToolkits() {
    Disk.folder(space.root.resolve("own"));
    // The toolkit has a libgomp, as NVIDIA's installer has a libOpenCL.
    assertThat(Installed.toolkit("12.9").resolve("lib/libgomp.so")).exists();
    space.exec(
        "gcc", "-c", "-fPIC", space.write("t.c", "int omp_get_max_threads(void) { return -7; }"));
    space.exec("ar", "rc", "own/libgomp.a", "t.o");
    calls("extern \"C\" int omp_get_max_threads();", "omp_get_max_threads()");
    space
        .cuda("12.9")
        .source("k.cu", Workspace.KERNEL)
        .linkerOptions
        .addAll(List.of("-Lown", "-lgomp"));
    assertThat(space.buildAndRun()).isEqualTo("cuda12 -7");
  }

  @Test
  void aCudaLibraryIsFoundInAToolkitOfTheRightMajorOrNamed() {
    calls(
        "#include <curand.h>\n"
            + "static int version() { int v = 0; curandGetVersion(&v); return v / 100; }",
        "version()");
    space.cuda("12.9").links.add("curand");
    space.environment.put("CUDA_PATH", Installed.toolkit("13.2").toString());
    space.build();
    assertThat(space.runJava("-Duser.home=" + folder, "Lib"))
        .contains("it needs libcurand.so.10", "for CUDA 12");
    space.environment.put("CUDA_HOME", Installed.toolkit("12.9").toString());
    assertThat(space.runJava("Lib")).isEqualTo("cuda12 103");
  }
}
