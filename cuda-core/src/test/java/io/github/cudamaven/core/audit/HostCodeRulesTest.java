package io.github.cudamaven.core.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules on a library's host code, and waivers that name one case. */
class HostCodeRulesTest {
  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    space = Workspace.withLibrary(folder.resolve("p"), "1");
  }

  @Test
  void aShortNameBesideTheLongNamesOfOverloadsIsRefused() {
    String longNames =
        "extern \"C\" { int Java_Over_read__() { return 0; } int Java_Over_read__I() { return 1; }"
            + " }";
    assertThat(
            space
                .java(
                    "Over",
                    "class Over { static native int read(); static native int read(int n); }")
                .source("over.cpp", longNames)
                .build())
        .exists();
    space.source("short.cpp", "extern \"C\" int Java_Over_read() { return 2; }");
    assertThat(space.refusal())
        .contains(
            "jni-missing: Over.read(I)I is overloaded, and the JVM would call Java_Over_read for"
                + " every overload");
  }

  @Test
  void aWaiverForOneClassLeavesTheRuleOnForTheRest() {
    space
        .java("a/Skipped", "package a; class Skipped { native void f(); }")
        .java("b/Needed", "package b; class Needed { native void g(); }");
    space.allow.add("jni-missing: a.*");
    assertThat(space.refusal())
        .contains("b.Needed.g", "jni-missing:b.Needed")
        .doesNotContain("a.Skipped");
    space.allow.add("jni-missing:b.Needed.g");
    assertThat(space.build()).exists();
    assertThat(space.logText()).contains("WARN jni-missing: a.Skipped.f");
  }

  @Test
  void aWaiverForOneSymbolLeavesTheRuleOnForTheRest() {
    space
        .returning("extern \"C\" int plugin_hook(), typo();", "plugin_hook() + typo()")
        .allow
        .add("unresolved-symbol:plugin_*");
    assertThat(space.refusal()).contains("uses typo,").doesNotContain("plugin_hook");
    space.allow.set(0, "unresolved-symbol:");
    assertThat(space.refusal()).contains("-Dcuda.allow", "after the colon");
  }

  @Test
  void librariesThatSearchOneFolderGetOneFindingAndAWaiverCanNameOne() {
    space.linkerOptions.add("-Wl,-rpath,/opt/build:/opt/build/");
    space
        .library("x", space.root.resolve("src/main/cuda"))
        .library("y", space.write("y/y.c", "int y;"))
        .library("z", space.write("z/z.c", "int z;"));
    space.allow.add("build-path:liby.so");
    assertThat(space.refusal())
        .containsOnlyOnce("at run time")
        .contains("libx.so, libz.so search /opt/build ");
  }

  @ParameterizedTest
  @CsvSource({
    "libcublas_utils.so,true",
    "libnppExtras.so,true",
    "libnvinfer.so.10,false",
    "libnvcomp.so.4,false"
  })
  void onlyNvidiasOwnLibrariesAreLeftToTheUser(String name, boolean refused) {
    Path library = folder.resolve(name);
    space.exec(
        "gcc",
        "-shared",
        "-fPIC",
        "-Wl,-soname," + name,
        "-o",
        library,
        Disk.write(folder.resolve("t.c"), "int third(void) { return 3; }"));
    space.returning("extern \"C\" int third();", "third()").links.add(library.toString());
    if (refused) {
      assertThat(space.refusal()).contains("dependency: libx.so needs " + name);
    } else {
      assertThat(space.build()).exists();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cublasLt64_12.dll",
        "nvrtc64_120_0.dll",
        "nvJitLink_130_0.dll",
        "nvrtc-builtins64_129.dll",
        "cupti64_2024.1.0.dll",
        "cudnn_ops_infer64_8.dll",
        "nvinfer_10.dll",
        "nvjpeg2k_0.dll",
        "nvEncodeAPI64.dll",
        "libcufft_static_nocallback.a",
        "libcudnn_ops_static_v9.a",
        "libnppicc.so.12"
      })
  void nvidiasNamesAreKnownInEverySpelling(String name) {
    assertThat(CudaLibraries.isNvidias(name)).isTrue();
  }

  @Test
  void anAssemblyFileGivesNoExecutableStackUnderCmakeUnlessItIsAskedFor() {
    space
        .source("a.s", ".text\n.globl inc\ninc: ret\n")
        .withCmake("enable_language(ASM)\ntarget_sources(x PRIVATE a.s)\n")
        .build();
    assertThat(space.exec("readelf", "-lW", space.library())).containsPattern("GNU_STACK.* RW ");
    assertThat(space.logText()).doesNotContain("executable-stack");
    space.linkerOptions.add("-Wl,-z,execstack");
    assertThat(space.inspect(space.build()).findings())
        .extracting(Finding::rule)
        .containsExactly(Rule.EXECUTABLE_STACK);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBuildForThisProcessorIsWarnedOfUntilItIsReleased(boolean cmake) {
    if (cmake) {
      space.withCmake("target_compile_options(x PRIVATE -march=native)\n");
    } else {
      space.compilerOptions.add("@" + space.write("flags", "-O2 -march=native"));
    }
    Path jar = space.build();
    assertThat(space.logText()).contains("WARN host-cpu: it was built with -march=native");
    assertThat(space.inspect(jar).findings())
        .extracting(Finding::rule, Finding::isError)
        .containsExactly(tuple(Rule.HOST_CPU, false));
  }

  @Test
  void aJniFunctionWithACppNameIsReported() {
    space.exec(
        "g++",
        "-shared",
        "-fPIC",
        "-o",
        "libm.so",
        space.write("m.cpp", "int Java_a_B_f(void*, void*) { return 0; }"));
    assertThat(space.inspect(space.root.resolve("libm.so")).findings())
        .singleElement()
        .asString()
        .contains("under C++ names", "_Z10Java_a_B_fPvS_");
  }
}
