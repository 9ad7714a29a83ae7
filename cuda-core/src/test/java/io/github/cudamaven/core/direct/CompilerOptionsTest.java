package io.github.cudamaven.core.direct;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Option;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Options that real builds use. */
class CompilerOptionsTest {
  private static final String CALLER =
      "extern __device__ int twice(int); __global__ void caller(int* p) { *p = twice(*p); } int"
          + " launch(int v) { if (v < 0) caller<<<1, 1>>>(0); return v; }";
  private static final String CALLEE = "__device__ __noinline__ int twice(int v) { return 2 * v; }";

  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    space = Workspace.withLibrary(folder.resolve("p"), "1");
  }

  private Workspace acrossFiles() {
    return space
        .source("caller.cu", CALLER)
        .source("callee.cu", CALLEE.replace("__noinline__", ""))
        .cuda("12.9");
  }

  /** Only link-time optimisation can inline a function of another file. */
  private boolean isInlined() {
    return !space
        .exec(Installed.tool("cuda-12.9/bin/cuobjdump"), "-elf", space.library())
        .replaceAll("(?s)Fatbin (ptx|nvvm).*", "")
        .contains(".text._Z5twicei");
  }

  @ParameterizedTest
  @CsvSource({
    "DEVICE_LTO,true,true",
    "NVCC_OPTIONS,-dlto,true",
    "NVCC_OPTIONS,--relocatable-device-code true,false"
  })
  void deviceCodeIsLinkedAcrossFiles(Option option, String value, boolean inlined) {
    acrossFiles().set(option, value).architectures = "80,90-real";
    assertThat(space.buildAndRun()).isEqualTo("cuda12 1");
    assertThat(space.logText()).doesNotContain("WARN");
    assertThat(space.results.get(0).manifest().architectures()).contains("sm_80", "sm_90");
    assertThat(isInlined()).isEqualTo(inlined);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"NVCC_OPTIONS,-rdc=true,false"})
  void soItIsWithTheShortOption(Option option, String value, boolean inlined) {
    deviceCodeIsLinkedAcrossFiles(option, value, inlined);
  }

  /** CUDA 13.0 is the machine's own, which may be laid out as NVIDIA's wheels are. */
  @ParameterizedTest
  @ValueSource(strings = {"13.0"})
  void deviceLtoFindsNvvmInEveryLayout(String version) {
    acrossFiles().cuda(version).set(Option.DEVICE_LTO, true).build();
    assertThat(space.logText()).doesNotContain("WARN");
    assertThat(space.binary().sass()).extracting(Object::toString).containsExactly("sm_80");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"13.2"})
  void soItDoesInCondasCuda13(String version) {
    deviceLtoFindsNvvmInEveryLayout(version);
  }

  @Test
  void theSettingIsNamedWhereItIsMissing() {
    assertThat(acrossFiles().refusal()).contains("<relocatableDeviceCode>");
    space.architectures = "lto_80";
    assertThat(space.refusal()).contains("<deviceLto>");
  }

  @Test
  void anArchiveWithRelocatableDeviceCodeGetsADeviceLinkWithoutCudaSources() {
    space.exec(
        Installed.toolkit("12.9").resolve("bin/nvcc"),
        "-lib",
        "-rdc=true",
        "-arch=sm_80",
        "-Xcompiler",
        "-fPIC",
        "-o",
        "libvendor.a",
        space.write("vendor.cu", CALLEE + CALLER));
    space.returning("int launch(int);", "launch(5)").cuda("12.9").set(Option.LINKS, "libvendor.a");
    assertThat(space.refusal()).contains("<relocatableDeviceCode>");
    assertThat(space.set(Option.RELOCATABLE_DEVICE_CODE, true).buildAndRun()).isEqualTo("cuda12 5");
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({
    "COMPILER_OPTIONS,-Wpedantic -Werror",
    "COMPILER_OPTIONS,-flto",
    "NVCC_OPTIONS,-Werror",
    "NVCC_OPTIONS,-Werror all-warnings -Xcompiler -Werror"
  })
  void hostFlagsThatNvccsOutputWouldTripOverBuild(Option option, String value) {
    space
        .source("a.cu", Workspace.KERNEL)
        .source("b.cu", Workspace.KERNEL.replace("kernel", "other"))
        .cuda("12.9")
        .set(option, value);
    assertThat(space.buildAndRun()).isEqualTo("cuda12 1");
    assertThat(space.logText()).doesNotContain("WARN");
  }

  @Test
  void allOfThoseBuildTogether() {
    space.set(Option.COMPILER_OPTIONS, "-Wpedantic -Werror -flto");
    hostFlagsThatNvccsOutputWouldTripOverBuild(
        Option.NVCC_OPTIONS, "-Werror all-warnings -Xcompiler -Werror");
  }

  @Test
  void aBareWerrorMakesNvccsWarningsErrors() {
    assertThat(
            space
                .source("a.cu", "__global__ void k() { int unused; }")
                .cuda("12.9")
                .set(Option.NVCC_OPTIONS, "-Werror")
                .refusal())
        .contains("unused");
  }

  @Test
  void lldLinksALibraryThatDefinesNotEveryExport() {
    Installed.program("ld.lld");
    space
        .source("more.c", "int kept(void) { return 1; } int hidden(void) { return 2; }")
        .set(Option.LINKER_OPTIONS, "-fuse-ld=lld -Wl,--no-undefined-version")
        .set(Option.EXPORTS, "kept,only_with_cuda");
    assertThat(space.buildAndRun()).isEqualTo("cpu 1");
    assertThat(space.exec("nm", "-D", "--defined-only", space.library()))
        .contains("kept")
        .doesNotContain("hidden");
  }

  @Test
  void aDashOrACommaInsideAValueDoesNotSplitIt() {
    space.write("OneDrive - Corp/a.h", "#define A 100\n");
    space.write("one, two/b.h", "#define B 20\n");
    space.write("three,four/c.h", "#define C 1000\n");
    space
        .returning("#include <a.h>\n#include <b.h>\n#include <c.h>", "A + B + C + sizeof(MSG)")
        .set(Option.COMPILER_OPTIONS, "-DMSG=\"a - b -c\" -IOneDrive - Corp -O1")
        .set(Option.INCLUDE_DIRECTORIES, List.of("one", "two", "three,four,src"));
    assertThat(space.buildAndRun()).isEqualTo("cpu 1129");
    space
        .returning("int cu();", "cu()")
        .source(
            "k.cu",
            "#include <b.h>\n"
                + "__global__ void k(int* p) { *p = B + sizeof(OWN); }\n"
                + "int cu() { return B + sizeof(OWN) * 100 + sizeof(MSG); }")
        .cuda("12.9")
        .set(Option.NVCC_OPTIONS, "-DOWN=\"$x - y\"");
    assertThat(space.buildAndRun()).isEqualTo("cuda12 729");
    space.write("one, two/b.h", "#define B 30\n");
    assertThat(space.buildAndRun()).isEqualTo("cuda12 739");
  }
}
