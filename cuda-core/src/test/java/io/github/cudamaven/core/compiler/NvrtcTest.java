package io.github.cudamaven.core.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Programs;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Kernels through the real NVRTC of each toolkit, with no host compiler on PATH. */
class NvrtcTest {
  private static final String ADD =
      "extern \"C\" __global__ void add(float* p, float a) { p[threadIdx.x] += a * FACTOR; }\n";

  @TempDir Path folder;

  private Workspace project(String name, String version, String source) {
    Workspace space = new Workspace(folder.resolve(name)).cuda(version);
    space.environment.put("PATH", folder.toString());
    space.kernelCompiler = Target.KernelCompiler.NVRTC;
    space.defines.put("FACTOR", "2");
    space.write("src/main/kernels/k.cu", source);
    return space;
  }

  private static Path output(Workspace space, String suffix) {
    return space
        .project()
        .workFolder()
        .resolve(
            space.results.get(0).manifest().variant() + "/kernels/src/main/kernels/k.cu" + suffix);
  }

  private static String ptx(Workspace space) {
    space.kernelFormat = KernelFormat.PTX;
    space.build();
    return Disk.read(output(space, ".compute_80.ptx"));
  }

  @ParameterizedTest
  @CsvSource({"12.9,'80-real,100f-real,120'", "13.2,'75-real,90a,100-real,120a-real'"})
  void aFatbinIsWhatCuobjdumpSeesInOneOfNvccs(String version, String architectures) {
    Workspace space = project("p", version, ADD);
    space.architectures = architectures;
    space.build();
    assertThat(space.logText()).contains("NVRTC for the kernels").doesNotContain("WARN", "g++");
    assertThat(space.binary().cudaVersion()).isEqualTo(Version.parse(version));
    List<String> ours = entries(space);

    space.environment.put("PATH", "/usr/bin:/bin");
    space.kernelCompiler = Target.KernelCompiler.NVCC;
    space.build();
    assertThat(space.logText()).contains("the kernel compiler changed");
    assertThat(ours)
        .hasSize(4 + (version.equals("13.2") ? 1 : 0))
        .containsExactlyInAnyOrderElementsOf(entries(space));
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"12.4,'50-real,80,90a-real'"})
  void soIsOneOfCuda124(String version, String architectures) {
    aFatbinIsWhatCuobjdumpSeesInOneOfNvccs(version, architectures);
  }

  private static List<String> entries(Workspace space) {
    String dump =
        space.exec(Installed.toolkit("13.2").resolve("bin/cuobjdump"), output(space, ".fatbin"));
    return Pattern.compile("Fatbin \\w+ code:\\s+=+\\s+arch = \\w+\\s+code version = \\S+")
        .matcher(dump)
        .results()
        .map(MatchResult::group)
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"PTX", "CUBIN", "OPTIX_IR"})
  void theOtherFormatsPassTheAudit(KernelFormat format) {
    Workspace space =
        project(
            "p",
            "12.9",
            ADD.replace("add", "__raygen__add")
                .replace("float* p, float a", "")
                .replace("p[threadIdx.x] += a * FACTOR;", ""));
    space.kernelFormat = format;
    space.architectures = "80,90";
    space.build();
    assertThat(space.results.get(0).manifest().files())
        .hasSize(format == KernelFormat.OPTIX_IR ? 1 : 2)
        .allMatch(file -> file.fileName().endsWith(format.extension()));
  }

  @Test
  void rebuildsFollowTheHeadersAndTheSearchPath() {
    Workspace space =
        project("p", "13.2", "#include <größe x.h>\n__global__ void k(int* p) { *p = SIZE; }");
    space.includes.addAll(List.of(space.root.resolve("first"), space.root.resolve("second")));
    space.write("second/größe x.h", "#if __CUDA_ARCH__ >= 800\n#include \"deep.h\"\n#endif");
    space.write("second/deep.h", "#define SIZE 1111");
    assertThat(ptx(space)).contains("1111");
    ptx(space);
    assertThat(space.commands).isEmpty();

    space.write("second/deep.h", "#define SIZE 2222");
    assertThat(ptx(space)).contains("2222");
    assertThat(space.logText()).contains("(deep.h changed)");
    space.write("first/größe x.h", "#define SIZE 3333");
    assertThat(ptx(space)).contains("3333");
    assertThat(space.logText()).contains("search path changed");
  }

  @Test
  void aSecondCheckoutTakesTheKernelsFromTheCache() {
    Path first = project("a", "12.9", ADD).build();
    Workspace second = project("b", "12.9", ADD);
    assertThat(second.build()).hasSameBinaryContentAs(first);
    assertThat(second.commands).isEmpty();
  }

  @Test
  void optionsWrittenForNvccMeanTheSame() {
    Workspace space =
        project(
            "p",
            "12.9",
            """
            \ufeff#include "near.h"
            #include <far.h>
            static_assert(__cplusplus >= 202002L && A + B + C + PAIR(1, 2) + NEAR + FAR + FORCED == 18);
            static_assert(sizeof(TEXT) == 8 && HAVE_CUDA && NDEBUG);
            constexpr int twice(int x) { return 2 * x; }
            __global__ void k(float* p, int n) { *p = sinf(*p) + twice(n); }
            """);
    space.write("src/main/kernels/near.h", "#define NEAR 1");
    space.write("my headers/far.h", "#define FAR 2");
    space.write("forced.h", "#define FORCED 6\r\n");
    space.defines.put("TEXT", "\"a, $b\\\"c\"");
    space.compilerOptions.addAll(
        List.of("-std=gnu++20", "-DA=1", "-Wall", "-O2", "-I", "my headers"));
    space.nvccOptions.addAll(
        List.of(
            "-O3",
            "--use_fast_math",
            "-Xptxas",
            "-O3",
            "-Xcompiler",
            "-fPIC,-DB=2",
            "-D",
            "C=3",
            "-DPAIR(a,b)=(a+b)",
            "--expt-relaxed-constexpr",
            "--extended-lambda",
            "-maxrregcount",
            "32",
            "--threads",
            "0",
            "-include",
            "forced.h",
            "-Werror",
            "all-warnings"));
    assertThat(ptx(space)).contains("sin.approx");
    space.write("forced.h", "#define FORCED 7");
    assertThat(space.refusal()).contains("static assertion failed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -DA=1,B=2 --define-macro C,D=4||A == 1 && B == 2 && C == 1 && D == 4
          -DA=(1<<2),B=2 -DTYPE=same<int,int,int>,C=3||A == 4 && B == 2 && C == 3 && sizeof(TYPE) == 1
          -DA=1\\,2 -DS="a,b=c"||sum(A) == 3 && sizeof(S) == 6
          -DA=1,B=2 -UA,B -include one.h,two.h||ONE + TWO == 3 && !HAS_A_OR_B
          -Xptxas -O1,-warn-spills --default-stream per-thread||CUDA_API_PER_THREAD_DEFAULT_STREAM
          -isystem system -Iplain||WHERE == 1
          -Iplain|-Isystem|WHERE == 2
          |-UA -DA=1,2 -imacros one.h --include=two.h|sum(A) == 3 && ONE + TWO == 3
          """)
  void listsAndTheOrderOfOptionsMeanWhatTheyDoToNvcc(String nvcc, String host, String holds) {
    Workspace space =
        project(
            "p",
            "12.9",
            """
            #if __has_include(<where.h>)
            #include <where.h>
            #endif
            #if !defined(A) && !defined(B)
            #define HAS_A_OR_B 0
            #endif
            template <class, class, class> struct same {};
            __device__ constexpr int sum(int a, int b) { return a + b; }
            __global__ void k() { static_assert(%s); }
            """
                .formatted(holds));
    space.write("one.h", "#define ONE 1");
    space.write("two.h", "#define TWO 2");
    space.write("plain/where.h", "#define WHERE 1");
    space.write("system/where.h", "#define WHERE 2");
    Stream.ofNullable(nvcc).forEach(all -> space.nvccOptions.addAll(List.of(all.split(" "))));
    Stream.ofNullable(host).forEach(all -> space.compilerOptions.addAll(List.of(all.split(" "))));
    assertThat(space.build()).exists();
    space.environment.put("PATH", "/usr/bin:/bin");
    space.kernelCompiler = Target.KernelCompiler.NVCC;
    assertThat(space.build()).exists();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-Werror=cross-execution-space-call,deprecated-declarations|was declared deprecated",
        "-Werror=reorder|will be done before",
        "-Werror=missing-launch-bounds|NVRTC does not take that option",
        "-arch=sm_90|Name the architecture in <architectures>"
      })
  void anOptionAboutDeviceCodeTakesEffectOrIsRefused(String option, String message) {
    Workspace space =
        project(
            "p",
            "12.9",
            """
            struct S { int x, y; [[deprecated]] __device__ S() : y(1), x(2) {} };
            __global__ void k(int* p) { *p = S().x; }
            """);
    space.nvccOptions.add(option);
    assertThat(space.refusal()).contains(message);
  }

  @Test
  void cubAndHalfPrecisionComeFromTheToolkit() {
    Workspace space = project("p", "13.2", Programs.CUB_AND_HALF);
    assertThat(ptx(space)).contains("f16", "shfl.sync");
    assertThat(space.logText()).doesNotContain("WARN");
  }

  @Test
  void messagesAreInMavensFormAndEachIsShownOnce() {
    Workspace space = project("p", "12.9", "__global__ void k() {\n  int unused;\n}");
    space.architectures = "75,80,90";
    space.build();
    assertThat(space.logText()).containsOnlyOnce("k.cu:[2] warning").doesNotContain("__nv_");
    space.nvccOptions.add("-Werror=all-warnings");
    assertThat(space.refusal()).contains("k.cu:[2] error");
    space.write(
        "src/main/kernels/k.cu", "#include <cuda_fp16.h>\n\n__global__ void k() { typo(); }");
    assertThat(space.refusal())
        .contains(space.root + "/src/main/kernels/k.cu:[3] error", "typo")
        .doesNotContain("cuda_fp16", "kernelCompiler");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "#include <cstdint>||Use <cuda/std/cstdint>",
        "#include <stdint.h>||Use <cuda/std/cstdint>",
        "#include <iostream>||Put the include inside #ifndef __CUDACC_RTC__",
        "int main() { return 0; }||NVRTC compiles only device code",
        "int counter;||NVRTC compiles only device code",
        "// nothing|--keep|Remove it from <nvccOptions>"
      })
  void whatOnlyNvccCanDoGetsAdviceAndNoOtherCompiler(String source, String option, String advice) {
    Workspace space = project("p", "12.9", source);
    space.environment.put("PATH", "/usr/bin:/bin");
    Stream.ofNullable(option).forEach(space.nvccOptions::add);
    assertThat(space.refusal())
        .contains(advice, "<kernelCompiler> (-Dcuda.kernelCompiler) to nvcc");
    assertThat(space.commands).noneMatch(command -> command.contains("--fatbin"));
  }

  @Test
  void aToolkitWithoutNvrtcIsRefused() {
    Workspace space = project("p", "13.2", ADD);
    space.toolkits.set(0, Installed.toolkit("13.0").toString());
    Assumptions.assumeFalse(
        Files.exists(Installed.TOOLS.resolve("cuda-13.0")), "this CUDA 13.0 has NVRTC");
    space.versions = "13";
    space.environment.put("PATH", "/usr/bin:/bin");
    assertThat(space.refusal()).contains("has no NVRTC", "cuda-nvrtc-dev", "-Dcuda.provision");
  }

  @Test
  void librariesStillGoThroughNvccOfTheSameToolkit() {
    Workspace space =
        project("p", "12.9", ADD)
            .java("Lib", Programs.LIB)
            .returning("", "1")
            .source("d.cu", Workspace.KERNEL);
    space.environment.put("PATH", "/usr/bin:/bin");
    space.build();
    assertThat(space.results.get(0).manifest().files()).hasSize(2);
    assertThat(space.commands)
        .filteredOn(command -> command.get(0).endsWith("nvcc") && command.contains("-MD"))
        .singleElement()
        .matches(command -> command.contains("src/main/cuda/d.cu"));
  }

  @Test
  void aCrashOfTheCompilerIsAnErrorAndTheNextBuildWorks() {
    Workspace space = project("p", "12.9", ADD);
    Path home = Installed.toolkit("12.9");
    Path copy = Disk.folder(folder.resolve("nvrtc"));
    Workspace.link(
        copy.resolve("libnvrtc-builtins.so.12.9"), home.resolve("lib/libnvrtc-builtins.so.12.9"));
    // It has the real library's functions through its dependency, but faults on a file of the
    // user's.
    Path source =
        Disk.write(
            folder.resolve("crash.c"),
            """
            #define _GNU_SOURCE
            #include <dlfcn.h>
            #include <stdlib.h>
            int nvrtcCompileProgram(void* program, int count, char** options) {
              if (count > 1 && getenv("CRASH")) *(volatile int*) 0 = 1;
              int (*real)(void*, int, char**) = dlsym(RTLD_NEXT, "nvrtcCompileProgram");
              return real(program, count, options);
            }
            """);
    space.environment.put("PATH", "/usr/bin:/bin");
    space.exec(
        "gcc",
        "-shared",
        "-fPIC",
        "-o",
        copy.resolve("libnvrtc.so.1"),
        source,
        "-Wl,--no-as-needed",
        home.resolve("lib/libnvrtc.so.12"),
        "-Wl,-rpath," + home.resolve("lib"));
    space.toolkits.set(0, copy.toString());
    space.environment.put("CRASH", "1");
    assertThat(space.refusal())
        .contains("k.fatbin failed", "NVRTC ended with status", "SIGSEGV", "nvrtc-crash-");
    space.environment.remove("CRASH");
    space.environment.put("JAVA_TOOL_OPTIONS", "-javaagent:meant-for-maven.jar");
    assertThat(space.build()).exists();
  }
}
