package io.github.cudamaven.core.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Cuobjdump;
import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.release.Report;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real cuBLAS, which holds code of several CUDA releases and picks its kernels at run time. */
@Tag("slow")
class NvidiaLibrariesTest {
  @TempDir Path folder;

  private Workspace usingCublas(String version) {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning("int value();", "value()")
            .source(
                "k.cu",
                "#include <cublas_v2.h>\n"
                    + Workspace.KERNEL
                    + "int value() { cublasHandle_t h; return cublasCreate(&h) ? 1 : cublasSgemm(h,"
                    + " CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 0, 0, 1, 0, 1, 0, 0, 1); }");
    space.versions = version;
    space.toolkits.add(Installed.slowTool("cublas-" + version).toString());
    space.architectures = "90";
    return space;
  }

  private static void assertPasses(Workspace space) {
    Path jar = space.build();
    assertThat(space.logText()).doesNotContain("WARN");
    assertThat(space.results.get(0).manifest().architectures())
        .containsExactly("sm_90", "compute_90");
    Report report = space.inspect(jar);
    assertThat(report.findings()).isEmpty();
    assertThat(report.binaries())
        .filteredOn(binary -> binary.name().equals("libx.so"))
        .singleElement()
        .satisfies(binary -> assertThat(binary.cudaVersion()).isEqualTo(space.versions))
        .satisfies(binary -> assertThat(binary.gpus()).containsExactly("9.0 and later"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"12.8", "13.2"})
  void aBundledCublasPassesWithNoWaiver(String version) {
    Workspace space = usingCublas(version);
    space.links.add("cublas");
    space.bundled.addAll(List.of("cublas", "cublasLt"));
    assertPasses(space);
    assertThat(NativesJar.read(space.results.get(0).jar(), "").releases())
        .map(Object::toString)
        .containsExactly(version);
  }

  @Test
  void aBundledCublasOfAnotherMajorIsRefused() {
    Workspace space = usingCublas("13.2");
    space.links.add("cublas");
    space.bundled.add(Installed.slowTool("cublas-12.8/lib/libcublas.so.12").toString());
    assertThat(space.refusal())
        .contains("cuda-version: libcublas.so.12 shows NVIDIA's own code for CUDA 12");
  }

  @Test
  void aStaticCublasPassesAndAStaleObjectBesideItDoesNot() {
    Workspace space = usingCublas("12.8");
    space.links.addAll(List.of("cublas_static", "cublasLt_static"));
    assertPasses(space);
    assertThat(space.inspect(space.library()).findings()).as("with no manifest").isEmpty();

    space.cudaArchive(
        "12.4", "sm_90", "__global__ void stale(int* p) { *p = 2; } int old() { return 1; }");
    space.returning("int value(), old();", "value() + old()").links.add(1, "./libvendor.a");
    assertThat(space.refusal())
        .contains("mixes CUDA versions", "CUDA 12.4", "not of this toolkit: stale.")
        .doesNotContain("12.3");
  }

  @ParameterizedTest
  @CsvSource({
    "12.8,libcublas.so",
    "12.8,libcublasLt.so",
    "13.2,libcublas.so",
    "13.2,libcublasLt.so"
  })
  void everyFatbinAgreesWithCuobjdump(String version, String library) {
    assertThat(Cuobjdump.assertAgrees(Installed.slowTool("cublas-" + version + "/lib/" + library)))
        .isGreaterThan(100);
  }
}
