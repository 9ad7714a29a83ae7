package io.github.cudamaven.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.loader.nvidia.DriverSearch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The loader's view of drivers and GPUs, on stand-in machines. */
class DriverSearchTest {
  private static final String TWO_GPUS =
      """
      case "$*" in
      -L) echo 'GPU 0: Tesla V100 (UUID: GPU-aa11)
      GPU 1: NVIDIA H100 (UUID: GPU-ab22)
        MIG 2g.20gb     Device  0: (UUID: MIG-cc33)';;
      *) echo '7.0, 580.95.05
      9.0, 580.95.05';;
      esac\
      """;

  @TempDir Path folder;
  private StandInMachine machine;

  @BeforeEach
  void createMachine() {
    machine = new StandInMachine(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      nullValues = "nothing",
      value = {
        "''|nothing",
        "-1|nothing",
        "none|nothing",
        "NoDevFiles|nothing",
        "all|nothing",
        "2|nothing",
        "2,0|nothing",
        "0,1,0|nothing",
        "99999999999|nothing",
        "GPU-|nothing",
        "GPU-a|nothing",
        "GPU-ff|nothing",
        "MIG-ff|nothing",
        "1|[90]",
        "1,0|[90, 70]",
        "0,-1,1|[70]",
        "0,2,1|[70]",
        "' 1gpu, +0'|[90, 70]",
        "-0|[70]",
        "GPU-ab|[90]",
        "GPU-AA11,GPU-ff,GPU-ab22|[70]",
        "GPU-aa11,1|[70]",
        "MIG-cc33|[90]",
        "MIG-GPU-ab22/1/0|[90]"
      })
  void onlyTheEntriesBeforeTheFirstInvalidOneAreVisible(String visible, String gpus)
      throws IOException {
    machine
        .nvidiaSmi("bin", TWO_GPUS)
        .environment
        .putAll(Map.of("CUDA_VISIBLE_DEVICES", visible, "CUDA_DEVICE_ORDER", "PCI_BUS_ID"));
    DriverSearch search = machine.search();
    if (gpus == null) {
      assertThat(search.driver()).isNull();
      assertThat(search.toString()).contains("CUDA_VISIBLE_DEVICES is '" + visible + "'");
    } else {
      assertThat(search.driver().gpus()).hasToString(gpus);
    }
  }

  @Test
  void inTheDefaultOrderAnIndexMayBeAnyGpu() throws IOException {
    machine.nvidiaSmi("bin", TWO_GPUS).environment.put("CUDA_VISIBLE_DEVICES", "0");
    assertThat(machine.search().driver().gpus()).containsExactly(70, 90);
    machine.environment.put("CUDA_VISIBLE_DEVICES", "2");
    assertThat(machine.search().driver()).isNull();
  }

  @Test
  void anInterruptedThreadStillFindsTheGpuAndStaysInterrupted() throws IOException {
    machine.nvidiaSmi("bin", "sleep 0.2; echo '8.6, 560.94'");
    Thread.currentThread().interrupt();
    DriverSearch search = machine.search();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(search.driver().gpus()).containsExactly(86);
  }

  @Test
  void wslsNvidiaSmiIsFoundOffThePath() throws IOException {
    assertThat(machine.search()).hasToString("no usable NVIDIA driver or GPU");
    machine.nvidiaSmi("usr/lib/wsl/lib", "echo '8.6, 560.94'");
    assertThat(machine.search()).hasToString("driver 560.94 (CUDA 12.6), GPU sm_86");
  }

  @Test
  void aDriverThatDoesNotKnowComputeCapabilitiesIsStillFound() throws IOException {
    machine.nvidiaSmi(
        "bin",
        "case $1 in *compute_cap*) echo 'Field \"compute_cap\" is not a valid field to query.';; *)"
            + " echo 470.57.02;; esac");
    assertThat(machine.search()).hasToString("driver 470.57.02 (CUDA 11.4)");
  }

  @Test
  void theKernelModuleCountsUnlessNvidiaSmiSaysThatItIsOfNoUse() throws IOException {
    machine.write("dev/nvidiactl", "");
    machine.write(
        "proc/driver/nvidia/version",
        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.15  Tue");
    assertThat(machine.search()).hasToString("driver 550.54.15 (CUDA 12.4)");
    DriverSearch search =
        machine.answering("Failed to initialize NVML: Driver/library version mismatch").search();
    assertThat(search.driver()).isNull();
    assertThat(search.isBroken()).isTrue();
    assertThat(search.toString()).contains("Driver/library version mismatch");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Failed to initialize NVML: Unknown Error",
        "Failed to initialize NVML: Insufficient Permissions",
        "NVIDIA-SMI has failed because it could not communicate with the NVIDIA driver.",
        "Unable to determine the device handle for GPU0000:01:00.0: Unknown Error",
        "Something that no driver says yet"
      })
  void anyAnswerWithoutAGpuMeansABrokenDriver(String answer) throws IOException {
    DriverSearch search = machine.answering(answer).search();
    assertThat(search.isBroken()).isTrue();
    assertThat(search.toString()).contains(answer);
  }

  @Test
  void aCardThatNoDriverShowsIsBrokenUnlessItWasWithheld() throws IOException {
    machine.write("sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n");
    machine.write("sys/bus/pci/devices/0000:01:00.0/class", "0x040300\n");
    assertThat(machine.search().isBroken()).as("a sound device").isFalse();
    machine.write("sys/bus/pci/devices/0000:01:00.0/class", "0x030200\n");
    assertThat(machine.search().fix()).contains("Install the NVIDIA driver");
    machine.environment.put("NVIDIA_VISIBLE_DEVICES", "void");
    assertThat(machine.search().isBroken()).isFalse();
    assertThat(machine.answering("No devices were found").search().isBroken()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "R35 (release), REVISION: 3.1|nvidia,tegra194|''|the driver of Jetson Linux 35.3 (CUDA"
            + " 11.4), GPU sm_72",
        "R36 (release), REVISION: 3.0|nvidia,tegra234|[N/A], [N/A]|the driver of Jetson Linux 36.3"
            + " (CUDA 12.2), GPU sm_87",
        "R36 (release), REVISION: 4.3|''|8.7, 540.4.0|driver 540.4.0 (CUDA 12.6), GPU sm_87",
        "''|''|8.7, 540.4.0|driver 540.4.0 (CUDA 12.6), GPU sm_87",
        "R38 (release), REVISION: 2.0|nvidia,tegra264|11.0, 580.00|driver 580.00 (CUDA 13.0), GPU"
            + " sm_110"
      })
  void aJetsonsDriverIsKnownByItsRelease(
      String release, String chip, String answer, String expected) throws IOException {
    machine.write("etc/nv_tegra_release", "# " + release + ", GCID: 1, BOARD: t186ref");
    machine.write("proc/device-tree/compatible", "nvidia,p3737\0" + chip + "\0");
    machine.write("dev/nvhost-ctrl-gpu", "");
    assertThat(machine.nvidiaSmi("usr/sbin", "echo '" + answer + "'").search())
        .hasToString(expected);
  }

  private Path compat(String path) throws IOException {
    Path library = machine.write(path, "");
    return Files.createSymbolicLink(library.resolveSibling("libcuda.so.1"), library).getParent();
  }

  @Test
  void aJetsonsUpgradePackageCounts() throws IOException {
    machine.write("etc/nv_tegra_release", "# R35 (release), REVISION: 4.1");
    machine.write("dev/nvhost-ctrl-gpu", "");
    machine.environment.put(
        "LD_LIBRARY_PATH", compat("usr/local/cuda-12.2/compat/libcuda.so.1.1").toString());
    assertThat(machine.search().driver().cuda()).hasToString("12.2");
  }

  @Test
  void aForwardCompatibilityPackageCountsOnceTheLinkerPrefersIt() throws IOException {
    Path compat = compat("usr/local/cuda/compat/libcuda.so.580.95.05");
    compat("usr/lib/libcuda.so.535.183.01");
    machine.answering("8.0, 535.183.01");
    assertThat(machine.search().driver().branch()).isEqualTo(535);
    machine.environment.put("LD_LIBRARY_PATH", ":/none:" + compat);
    assertThat(machine.search())
        .hasToString(
            "driver 535.183.01 with a forward-compatibility package (CUDA 13.0), GPU sm_80");
    machine.environment.remove("LD_LIBRARY_PATH");
    machine.write(
        "etc/ld.so.cache",
        "glibc-ld.so.cache1.1\0/usr/local/cuda/compat/libcuda.so.1\0/usr/lib/libcuda.so.1\0");
    assertThat(machine.search().driver().branch()).isEqualTo(580);
  }

  @ParameterizedTest
  @CsvSource({
    "595.45.04,NVIDIA H100,does not work with driver 595.45.04",
    "535.183.01,NVIDIA GeForce RTX 4090,GeForce"
  })
  void aPackageThatCudaRefusesLeavesNoGpu(String version, String name, String reason)
      throws IOException {
    machine.environment.put("LD_LIBRARY_PATH", compat("compat/libcuda.so.580.95.05").toString());
    machine.nvidiaSmi(
        "bin", "case $1 in *=name) echo " + name + ";; *) echo 8.9, " + version + ";; esac");
    assertThat(machine.search().driver()).isNull();
    assertThat(machine.search().toString()).contains(reason);
    assertThat(machine.search().fix()).contains("LD_LIBRARY_PATH");
  }
}
