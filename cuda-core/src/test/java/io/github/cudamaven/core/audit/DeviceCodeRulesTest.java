package io.github.cudamaven.core.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.cudamaven.core.Cuobjdump;
import io.github.cudamaven.core.StaticArchives;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.binary.GpuRange;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.release.Report;
import io.github.cudamaven.loader.format.Architecture;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a CUDA label claims must hold for every kernel. A script stands in for nvidia-smi. */
class DeviceCodeRulesTest {
  private static final String VENDOR =
      "namespace acme { __global__ void blur(int* p) { *p = 7; } } int vendor() { return 1; }";

  @TempDir static Path shared;
  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    space = Workspace.withLibrary(folder.resolve("p"), "1");
    space.cache = shared;
  }

  private void linkVendor(String code, String source, String architectures) {
    space.cuda("13.0").source("k.cu", Workspace.KERNEL).returning("int vendor();", "vendor()");
    StaticArchives.ofCuda(space, "13.0", code, source);
    space.links.add("./libvendor.a");
    space.architectures = architectures;
  }

  @Test
  void anArchiveWithoutTheGpuIsRefusedByItsKernels() {
    linkVendor("sm_80", VENDOR, "90");
    assertThat(space.refusal())
        .contains(
            "architectures: libx.so has kernels with no code for sm_90 compute_90, only for sm_80:"
                + " acme::blur.");
    assertThat(
            Cuobjdump.assertAgrees(
                space.root.resolve("target/cuda/linux-x86_64-cuda13/lib/libx.so")))
        .isEqualTo(2);
  }

  @Test
  void onlyTheGpusThatEveryKernelHasAreClaimedAndLoaded() {
    linkVendor("sm_80", VENDOR, "80,90-real");
    space.allow.add("architectures");
    Report.Entry library = space.inspect(space.build()).binaries().get(0);
    assertThat(library.sass()).containsExactly("sm_80");
    assertThat(library.gpus()).containsExactly("8.x");
    assertThat(library.partial()).containsExactly("sm_90", "compute_80");
    assertThat(space.onGpu("8.6, 580.95").runJava("Lib")).isEqualTo("cuda13 1");
    assertThat(space.onGpu("9.0, 580.95").runJava("Lib"))
        .contains("none of which runs on the sm_90 GPU");
  }

  @Test
  void aWaiverThatNamesAKernelSaysThatTheLibraryRunsWithoutIt() {
    linkVendor("sm_90a", VENDOR, "80-real");
    space.allow.add("architectures:acme::*");
    space.build();
    assertThat(space.onGpu("8.0, 580.95").runJava("Lib")).isEqualTo("cuda13 1");
  }

  @Test
  void anArchiveWithOlderPtxRunsOnEveryLaterGpu() {
    linkVendor("compute_75", VENDOR, "90");
    space.build();
    assertThat(space.logText()).doesNotContain("WARN");
    assertThat(space.results.get(0).manifest().architectures())
        .containsExactly("sm_90", "compute_90");
  }

  @Test
  void anArchiveWithoutPtxCostsOnlyLaterGpus() {
    linkVendor("sm_90", VENDOR, "90");
    space.build();
    assertThat(space.logText()).contains("WARN architectures", "no code for compute_90");
    assertThat(space.results.get(0).manifest().architectures()).containsExactly("sm_90");
  }

  @Test
  void aFatbinWithoutKernelsFitsAnyGpu() {
    linkVendor("sm_75", "int vendor() { return 1; }", "90-real");
    assertThat(space.inspect(space.build()).binaries().get(0).gpus()).containsExactly("9.x");
    assertThat(space.logText()).doesNotContain("WARN");
  }

  @Test
  void aBundledCurandBringsNoArchitecturesOfItsOwn() {
    Workspace curand =
        space
            .returning(
                "#include <curand.h>\ncurandGenerator_t g;",
                "curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT)")
            .source("k.cu", Workspace.KERNEL);
    curand.cuda("12.4").links.add("curand");
    curand.bundled.add("curand");
    Report report = curand.inspect(curand.build());
    assertThat(report.findings()).isEmpty();
    assertThat(NativesJar.read(curand.results.get(0).jar(), "").architectures())
        .map(Object::toString)
        .containsExactly("sm_80");
  }

  @Test
  void aCudaVariantWithNoUseOfCudaIsRefused() {
    space.cuda("13.0").withCmake("option(USE_CUDA \"\" OFF)\n");
    assertThat(space.refusal())
        .contains(
            "cuda-version: the label says CUDA 13, but libx.so has no device code and no use of"
                + " CUDA",
            "-Dcuda.version=none");
    space.allow.add("cuda-version");
    Path jar = space.build();
    space.allow.clear();
    assertThat(space.inspect(jar).findings())
        .extracting(Finding::rule, Finding::isError)
        .containsExactly(tuple(Rule.CUDA_VERSION, true));
  }

  @Test
  void aLibraryThatOpensTheDriverItselfUsesCuda() {
    assertThat(
            space
                .cuda("13.0")
                .returning("#include <dlfcn.h>", "!dlopen(\"libcuda.so.1\", RTLD_NOW)")
                .build())
        .exists();
  }

  @ParameterizedTest
  @CsvSource({
    "--compress-mode=size,550,its device code needs driver 550 or later",
    "-Xfatbin=-compress-all,525,cuda12 1",
    "-lineinfo,525,cuda12 1"
  })
  void zstdNeedsTheDriverOfCuda124(String option, int driver, String onDriver535) {
    space.cuda("12.9").source("k.cu", Workspace.KERNEL).nvccOptions.add(option);
    space.architectures = "80";
    assertThat(space.inspect(space.build()).binaries().get(0).oldestDriver()).isEqualTo(driver);
    assertThat(space.onGpu("8.0, 535.183.01").runJava("Lib")).contains(onDriver535);
    assertThat(space.onGpu("8.0, 550.54").runJava("Lib")).isEqualTo("cuda12 1");
  }

  @Test
  void theMajorOfANeededRuntimeIsShown() {
    space
            .cuda("12.9")
            .returning("#include <cuda_runtime_api.h>", "cudaDeviceSynchronize()")
            .runtime =
        Target.CudaRuntime.SHARED;
    assertThat(space.inspect(space.build()).binaries().get(0).cudaMajor()).isEqualTo(12);
    assertThat(space.logText()).containsPattern("CUDA +12.x, from the shared runtime of CUDA 12");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sm_75 sm_80 sm_86 sm_90 compute_90|[7.5 and later]",
        "sm_86 sm_90a sm_120f|[8.6-9.0, 12.x]",
        "sm_100a sm_103a|[10.0, 10.3]",
        "sm_80 sm_90|[8.0-9.x]"
      })
  void gpuRangesAreMerged(String code, String expected) {
    assertThat(GpuRange.of(Stream.of(code.split(" ")).map(Architecture::parse).toList()))
        .hasToString(expected);
  }
}
