package io.github.cudamaven.core.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.process.ProcessResult;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real clangd, an old one and a new one, on the compile_commands.json of a build. */
class ClangdTest {
  private static final String SOURCE =
      """
      #include <cub/block/block_reduce.cuh>
      #include <cuda_fp16.h>
      #include <cstdio>
      #include <memory>
      #include "size.cuh"
      static_assert(sizeof(GREETING) == 6 && FROM_OPTION == 2, "");
      __noinline__ __device__ float one() { return sinf(1); }
      __global__ void total(const __half* values, float* sum) {
        using Reduce = cub::BlockReduce<float, SIZE>;
        __shared__ Reduce::TempStorage storage;
        atomicAdd(sum, Reduce(storage).Sum(__half2float(values[threadIdx.x])) + one());
        printf("%f", *sum);
      }
      void launch(float* sum) { total<<<1, SIZE>>>(nullptr, sum); }
      """;

  @TempDir Path folder;

  private static List<String> errors(Workspace space, Path clangd) {
    ProcessResult result =
        space.run(
            List.of(
                clangd.toString(),
                "--compile-commands-dir=target",
                "--check=src/main/cuda/k.cu",
                "--check-lines=1"));
    assertThat(result.output()).contains("All checks completed");
    return result.output().lines().filter(line -> line.startsWith("E[")).toList();
  }

  private void check(Path toolkit, boolean cmake, String more, String... ages) {
    Workspace space =
        Workspace.withLibrary(folder.resolve("a project"), "0").source("k.cu", Workspace.KERNEL);
    space.toolkits.add(toolkit.toString());
    space.versions = "any";
    space.includes.add(space.write("include/size.cuh", "#define SIZE 128").getParent());
    space.defines.put("GREETING", "\"a, b!\"");
    space.compilerOptions.add("-DFROM_OPTION=2");
    if (cmake) {
      space.withCmake("enable_language(CUDA)\ntarget_sources(x PRIVATE k.cu)");
    }
    // The commands do not depend on what a source holds, and nvcc takes long over CUB.
    space.build();
    for (String age : ages) {
      Path clangd =
          age.equals("old") ? Installed.program("clangd") : Installed.tool("clangd/bin/clangd");
      assertThat(errors(space.source("k.cu", more + SOURCE), clangd)).isEmpty();
      assertThat(errors(space.source("k.cu", "void f() { misspelt(); }"), clangd))
          .singleElement()
          .asString()
          .contains("misspelt");
    }
  }

  @ParameterizedTest
  @CsvSource({"12.9,false,new", "13.2,true,old"})
  void onlyRealErrorsAreReported(String version, boolean cmake, String clangd) {
    check(Installed.toolkit(version), cmake, "", clangd);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"12.9,false,old", "13.2,true,new"})
  void alsoByTheOtherClangd(String version, boolean cmake, String clangd) {
    onlyRealErrorsAreReported(version, cmake, clangd);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"cublas-12.8", "cublas-13.2"})
  void alsoWithCublasAndAllOfCubAndThrust(String toolkit) {
    check(
        Installed.slowTool(toolkit),
        false,
        "#include <cublas_v2.h>\n"
            + "#include <cub/cub.cuh>\n"
            + "#include <thrust/device_vector.h>\n"
            + "thrust::device_vector<int>* v; cublasHandle_t h;\n",
        "old",
        "new");
  }
}
