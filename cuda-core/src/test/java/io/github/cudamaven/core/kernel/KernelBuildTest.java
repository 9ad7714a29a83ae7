package io.github.cudamaven.core.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.project.KernelFormat;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Kernels compiled by real nvcc, and fetched through the loader. A script stands in for nvidia-smi.
 */
class KernelBuildTest {
  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    space =
        new Workspace(folder.resolve("p"))
            .cuda("12.9")
            .java(
                "Get",
                """
                public class Get {
                  public static void main(String[] args) throws Exception {
                    java.nio.file.Files.write(java.nio.file.Paths.get("got"), io.github.cudamaven.loader.CudaLoader.kernel(java.lang.invoke.MethodHandles.lookup(), args[0]));
                  }
                }
                """);
    space.write("src/main/kernels/math/add.cu", Workspace.KERNEL);
    space.architectures = "75-real,90a-real,80";
  }

  private Binary fetch(String gpu) {
    Workspace.script(folder.resolve("bin/nvidia-smi"), "echo '" + gpu + ", 580.95.05'");
    space.environment.put("PATH", folder.resolve("bin") + ":/usr/bin:/bin");
    assertThat(space.runJava("Get", "math/add")).isEmpty();
    return BinaryReader.read(space.root.resolve("got"), "got");
  }

  @ParameterizedTest
  @CsvSource({
    "FATBIN,sm_75 sm_80 sm_90a compute_80,sm_75 sm_80 sm_90a compute_80",
    "PTX,compute_80,compute_90a",
    "CUBIN,sm_80,sm_90a",
    "OPTIX_IR,'',''"
  })
  void theLoaderReturnsWhatTheGpuCanLoad(KernelFormat format, String forAmpere, String forHopper) {
    space.kernelFormat = format;
    assertThat(space.build()).hasFileName("a-1.0-cuda12.jar");
    assertThat(Text.join(fetch("8.6").architectures())).isEqualTo(forAmpere);
    assertThat(Text.join(fetch("9.0").architectures())).isEqualTo(forHopper);
    if (format == KernelFormat.PTX) {
      assertThat(Disk.bytes(space.root.resolve("got"))).endsWith(0);
    }
    assertThat(space.runJava("Get", "mul"))
        .contains("Cannot load mul: no kernel of that name", "Those that exist: math/add.");
  }

  @Test
  void onlyTheVisibleGpuCounts() {
    space.kernelFormat = KernelFormat.CUBIN;
    space.build();
    Workspace.script(
        folder.resolve("bin/nvidia-smi"),
        "echo '8.6, 580.95.05'; [ \"$3\" = --id=GPU-1 ] || echo '9.0, 580.95.05'");
    space.environment.putAll(
        Map.of("PATH", folder.resolve("bin").toString(), "CUDA_VISIBLE_DEVICES", "GPU-1"));
    assertThat(space.runJava("Get", "math/add")).isEmpty();
    assertThat(Text.join(BinaryReader.read(space.root.resolve("got"), "got").architectures()))
        .isEqualTo("sm_80");
  }

  @Test
  void theOptixFolderIsFoundAndAChangeRebuilds() {
    space.architectures = "80-real";
    space.write(
        "src/main/kernels/math/add.cu",
        "#include <optix.h>\n__global__ void k(int* p) { *p = OPTIX_VERSION; }");
    Set<String> hashes = new HashSet<>();
    for (int version : List.of(80000, 90000)) {
      Disk.write(folder.resolve(version + "/include/optix.h"), "#define OPTIX_VERSION " + version);
      space.environment.put("OptiX_INSTALL_DIR", folder.resolve("" + version).toString());
      hashes.add(Hashes.of(space.build()));
    }
    assertThat(hashes).hasSize(2);
    assertThat(space.logText()).contains("(OptiX_INSTALL_DIR changed)");
  }
}
