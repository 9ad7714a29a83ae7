package io.github.cudamaven.core.kernelapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignatureCheckTest {
  @TempDir Path folder;

  private KernelProject generatedFrom(String source) {
    KernelProject project = new KernelProject(folder).kernel("k.cu", source);
    project.workspace.set(Option.KERNEL_FORMAT, "fatbin");
    return project.generate().compile();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          extern "C" __global__ void f(float a) {} | extern "C" __global__ void f(double a) {} | f has (double), not (float)
          extern "C" __global__ void f(float a) {} | extern "C" __global__ void f(int a) {} | f has (int32), not (float)
          extern "C" __global__ void f(float* a) {} | extern "C" __global__ void f(double* a) {} | f has (double*), not (float*)
          __global__ void f(float a) {} | __global__ void f(double a) {} | f(float) is absent; there is f(double)
          struct P { int a, b; }; __global__ void f(P p) {} | struct P { int b, a; }; __global__ void f(P p) {} | has other members, offsets or values in P
          enum E { A, B }; __global__ void f(E* e) {} | enum E { B, A }; __global__ void f(E* e) {} | has other members, offsets or values in E
          struct P { float3* p; }; __global__ void f(P a) { a.p->x = 1; } | struct P { float4* p; }; __global__ void f(P a) { a.p->x = 1; } | points to float4, not float3
          __global__ void f(int w, int h) {} | __global__ void f(int h, int w) {} | has the order (h, w), not (w, h)
          __constant__ float w[3]; | __constant__ float w[4]; | w has sizes of (16) bytes, not (12)
          """)
  void aKernelThatChangedAfterItsClassWasGeneratedIsRefused(
      String before, String after, String message) {
    KernelProject project = generatedFrom(before).kernel("k.cu", after);
    assertThat(project.workspace.refusal())
        .contains("kernel-signature: k.cu", "does not match demo.KKernels", message);
  }

  @Test
  void theShippedCodeIsCheckedAndNotOnlyTheProbe() {
    KernelProject project = new KernelProject(folder);
    project.workspace.architectures = "75,90";
    project
        .kernel(
            "k.cu",
            """
            #define JOIN(a, b) a##b
            #if JOIN(__CUDA_, ARCH__) < 800
            typedef float real;
            #else
            typedef double real;
            #endif
            extern "C" __global__ void f(real a) {}
            """)
        .generate()
        .compile();
    for (String format : List.of("fatbin", "cubin", "ptx")) {
      assertThat(project.workspace.set(Option.KERNEL_FORMAT, format).refusal())
          .contains("f has sizes of (8) bytes, not (4)");
    }
    project.workspace.allow.add("kernel-signature:k.cu");
    assertThat(project.workspace.build()).exists();
  }

  @ParameterizedTest
  @CsvSource({
    "nvcc, release, -O3, P(int a)",
    "nvrtc, release, -O3, P(int a)",
    "nvcc, debug, -O0, 'P(int checks, int a)'",
    "nvrtc, debug, -O0, 'P(int checks, int a)'",
    "nvcc, debug, -dopt=on, P(int a)"
  })
  void aStructBehindAPointerHasTheMembersOfTheBuildAndNotOfADebugCompile(
      String compiler, String buildType, String option, String record) {
    KernelProject project = new KernelProject(folder, "12.9");
    project.workspace.set(Option.KERNEL_COMPILER, compiler).set(Option.BUILD_TYPE, buildType);
    project.workspace.set(Option.NVCC_OPTIONS, List.of(option));
    project.kernel(
        "k.cu",
        """
        struct P {
        #ifdef __CUDACC_DEBUG__
          int checks;
        #endif
          int a;
        };
        __global__ void f(P* p) { p->a = 1; }
        """);
    assertThat(project.generate().members("KKernels")).contains("record " + record);
  }

  @ParameterizedTest
  @CsvSource({"-I../outside", "-DARCH=__CUDA_ARCH__"})
  void aLayoutThatDependsOnTheArchitectureIsSeenWhereverThatIsAsked(String option) {
    KernelProject project = new KernelProject(folder);
    project.workspace.architectures = "75,90";
    project.workspace.set(Option.NVCC_OPTIONS, List.of(option));
    project.workspace.write("../outside/arch.h", "#define ARCH __CUDA_ARCH__");
    project.kernel(
        "k.cu",
        """
        #ifndef ARCH
        #include <arch.h>
        #endif
        struct P { int a[ARCH / 100]; };
        __global__ void f(P* p) { p->a[0] = 1; }
        """);
    assertThat(project.generate().warnings()).singleElement().asString().contains("not the same");
  }

  @Test
  void kernelsMayDependOnTheArchitectureButTheirParametersMayNot() {
    KernelProject project = new KernelProject(folder);
    project.workspace.architectures = "75,90";
    project.workspace.set(Option.KERNEL_FORMAT, "fatbin");
    project
        .kernel(
            "k.cu",
            """
            struct P { int a; };
            __global__ void body(P* p, const __grid_constant__ P q) {
            #if __CUDA_ARCH__ >= 800
              p->a = q.a;
            #endif
            }
            #if __CUDA_ARCH__ >= 800
            extern "C" __global__ void newer(int n) {}
            extern "C" __global__ void differs(float n) {}
            #else
            extern "C" __global__ void differs(int n) {}
            #endif
            """)
        .generate()
        .compile();
    assertThat(project.members("KKernels"))
        .containsExactly("body(DeviceArray.Of<P> p, P q)", "newer(int n)", "record P(int a)");
    assertThat(project.warnings())
        .singleElement()
        .asString()
        .contains("k.cu:11: differs gets no Java method", "compute_90", "has (float), not (int32)");
    assertThat(project.workspace.build()).exists();
  }

  @Test
  void assembleChecksAJarFromAnotherMachineAgainstTheseClasses() {
    KernelProject project =
        new KernelProject(folder)
            .kernel(
                "k.cu",
                "#ifndef REAL\n"
                    + "#define REAL float\n"
                    + "#endif\n"
                    + "extern \"C\" __global__ void f(REAL a) {}");
    Workspace workspace = project.workspace;
    project.generate().compile();
    workspace.packageAll();
    Disk.write(
        workspace.root.resolve("gathered/a.jar"), Disk.bytes(workspace.attached.get("cuda13")));
    workspace.set(Option.NATIVES_DIRECTORY, "gathered").set(Option.PLATFORMS, "none");
    assertThat(workspace.assemble(workspace.packageAll()).jars()).containsKey("cuda13");

    workspace.set(Option.DEFINES, Map.of("REAL", "int"));
    project.generate().compile();
    workspace.set(Option.DEFINES, Map.of());
    Path main = workspace.packageAll();
    assertThatThrownBy(() -> workspace.assemble(main))
        .hasMessageContaining("kernel-signature: gathered/a.jar: k.cu")
        .hasMessageContaining("f has (float), not (int32)");
  }
}
