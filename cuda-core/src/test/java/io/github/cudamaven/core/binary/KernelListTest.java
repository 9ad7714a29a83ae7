package io.github.cudamaven.core.binary;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.release.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What inspect says of kernels, against ptxas and c++filt. */
class KernelListTest {
  private static final String USAGE =
      """
      extern "C" __global__ void __launch_bounds__(1024, 2) spill(float* p, int n) {
        __shared__ float s[100]; s[threadIdx.x] = p[0]; __syncthreads(); float a[60];
        _Pragma("unroll") for (int j = 0; j < 60; j++) a[j] = p[j * n];
        for (int i = 0; i < n; i++) { _Pragma("unroll") for (int j = 0; j < 60; j++) a[j] = a[j] * a[(j + 7) % 60] + s[i]; }
        _Pragma("unroll") for (int j = 0; j < 60; j++) p[j * n] = a[j];
      }
      __device__ __noinline__ float pick(float* p, int i) { float a[50]; for (int j = 0; j < 50; j++) a[j] = p[j]; return a[i]; }
      extern "C" __global__ void array(float* p, int n) { p[0] = pick(p, n); }
      extern "C" __global__ void dynamic(float* p) { extern __shared__ float d[]; d[threadIdx.x] = 1; __syncthreads(); *p = d[1]; }
      extern "C" __global__ void nothing() {}
      """;
  private static final String NAMES =
      """
      namespace a { struct T {}; enum E { Q }; template <class V, int N> struct W { struct In {}; };
        namespace b { __global__ void deep(const T*, T, volatile unsigned char*, W<T, 3>::In, W<T, 3>*, T**) {} } }
      namespace { __global__ void hidden(long long, unsigned short, bool) {} }
      static __global__ void local() {}
      template <class T, int N> __global__ void scale(T*, const T, a::W<T, N>) {}
      template __global__ void scale<double, -4>(double*, double, a::W<double, -4>);
      template <bool B, a::E e, unsigned long U, class... T> __global__ void pack(const T*...) {}
      template __global__ void pack<true, a::Q, 7, int, a::T>(const int*, const a::T*);
      template <template <class, int> class C> __global__ void higher(C<int, 1>) {}
      template __global__ void higher<a::W>(a::W<int, 1>);
      void host(int* p, size_t n) { hidden<<<1, 1>>>(0, 0, 0); local<<<1, 1>>>(); }
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"12.4,90", "12.9,60", "13.0,80", "13.2,120"})
  void registersSharedMemoryAndSpillsAreThoseThatPtxasReports(String version, int gpu) {
    Workspace project = new Workspace(folder.resolve("p"));
    String ptxas =
        project.exec(
            Installed.toolkit(version).resolve("bin/nvcc"),
            "-cubin",
            "-arch=sm_" + gpu,
            "-Xptxas",
            "-v",
            project.write("k.cu", USAGE));
    List<Report.Kernel> kernels =
        project.inspect(project.root.resolve("k.cubin")).binaries().get(0).kernels();
    assertThat(kernels)
        .extracting(Report.Kernel::name)
        .containsExactly("array", "dynamic", "nothing", "spill");
    for (Report.Kernel kernel : kernels) {
      Matcher said =
          Pattern.compile(
                  "properties for "
                      + kernel.name()
                      + "\\s+(\\d+) bytes stack frame, (\\d+) bytes spill.*\\s.*Used (\\d+)"
                      + " registers(?:.* (\\d+) bytes smem)?")
              .matcher(ptxas);
      assertThat(said.find()).as(ptxas).isTrue();
      KernelImage.Usage usage = kernel.usage().get("sm_" + gpu);
      assertThat(List.of(usage.stackBytes(), usage.registers(), usage.sharedBytes()))
          .as(kernel.name())
          .hasToString(
              List.of(said.group(1), said.group(3), Objects.toString(said.group(4), "0"))
                  .toString());
      if (usage.spills() == null) {
        assertThat(version).startsWith("12");
      } else {
        assertThat(usage.spills() > 0).as(kernel.name()).isEqualTo(!said.group(2).equals("0"));
      }
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"12.9,90", "13.2,90"})
  void soTheyAreWithOtherToolkitsAndGpus(String version, int gpu) {
    registersSharedMemoryAndSpillsAreThoseThatPtxasReports(version, gpu);
  }

  private static String byCxxfilt(Workspace project, String symbol) {
    String name = project.exec(Installed.program("c++filt"), symbol);
    return name.strip().replaceFirst("^void ", "").replaceAll(" (?=>)", "");
  }

  /** What nvcc 13.2 makes of cub::DeviceReduce::Sum, which takes it seconds. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "_ZN3cub16_V_300200_SM_8006detail11EmptyKernelIvEEvv",
        "_ZN3cub16_V_300200_SM_8006detail6reduce28DeviceReduceSingleTileKernelINS2_10policy_hubIijN4cuda3std3__44plusIvEEE10Policy1000EPiSC_jS9_iiNS7_8identityEEEvT0_T1_T2_T3_T4_T6_",
        "_ZN3cub16_V_300200_SM_8006detail6reduce18DeviceReduceKernelINS2_10policy_hubIijN4cuda3std3__44plusIvEEE10Policy1000EPijS9_iNS7_8identityEEEvT0_PT3_T1_NS0_13GridEvenShareISH_EET2_T4_",
        "_ZN3cub16_V_300200_SM_8006detail6reduce28DeviceReduceSingleTileKernelINS2_10policy_hubIijN4cuda3std3__44plusIvEEE10Policy1000EPiSC_iS9_iiNS7_8identityEEEvT0_T1_T2_T3_T4_T6_"
      })
  void cubsKernelsHaveTheNamesThatCxxfiltGives(String symbol) {
    assertThat(CxxName.of(symbol))
        .hasToString(byCxxfilt(new Workspace(folder.resolve("p")), symbol));
  }

  @Test
  void soDoThoseInALibrarysJar() {
    assertNamedAsByCxxfilt(NAMES, 6);
  }

  @Test
  @Tag("slow")
  void soDoThoseOfALibraryThatUsesCub() {
    assertNamedAsByCxxfilt(
        "#include <cub/device/device_reduce.cuh>\n"
            + NAMES
            + "void sum(int* p, size_t n) { cub::DeviceReduce::Sum(p, n, p, p, 1); }",
        8);
  }

  private void assertNamedAsByCxxfilt(String source, int count) {
    Workspace project =
        Workspace.withLibrary(folder.resolve("p"), "1").cuda("13.2").source("k.cu", source);
    project.architectures = "80,90-real";
    List<Report.Kernel> kernels = project.inspect(project.build()).binaries().get(0).kernels();
    assertThat(kernels).hasSizeGreaterThanOrEqualTo(count);
    for (Report.Kernel kernel : kernels) {
      assertThat(kernel.name()).isEqualTo(byCxxfilt(project, kernel.symbol()));
      assertThat(kernel.usage()).containsOnlyKeys("sm_80", "sm_90");
    }
    assertThat(project.logText())
        .containsPattern("Registers +Shared bytes +Stack bytes +Spills +Kernel")
        .containsPattern(
            "\\d +0 +0 +0 +scale<double, -4>\\(double\\*, double, a::W<double, -4>\\)");
  }

  @Test
  void aSymbolThatCannotBeReadInFullKeepsItsName() {
    assertThat(CxxName.of("_ZN1n1kIiEENSt9enable_ifIXgtstT_Li1EEvE4typeEPS2_"))
        .hasToString("n::k<int>(...)");
    assertThat(CxxName.of("_Z1kIXadL_Z1fvEEEvv")).hasToString("k<...>");
    assertThat(CxxName.of("_Z99")).hasToString("_Z99");
    assertThat(CxxName.of("_Z1k" + "P".repeat(60_000))).hasToString("k(...)");
  }

  @Test
  void noDamagedSymbolMakesTheReaderFail() {
    String symbol =
        "_ZN3cub6KernelINS_3HubIijN4cuda4plusIvEEE6PolicyEJPiS8_ELb1EEEvT_DpT0_A4_fPFviEZ1fvEUlvE_";
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      StringBuilder damaged =
          new StringBuilder(symbol.substring(0, 8 + random.nextInt(symbol.length() - 8)));
      for (int j = 0; j < 3; j++) {
        damaged.setCharAt(
            2 + random.nextInt(damaged.length() - 2),
            symbol.charAt(random.nextInt(symbol.length())));
      }
      assertThat(CxxName.of(damaged.toString()).toString()).isNotEmpty();
    }
  }
}
