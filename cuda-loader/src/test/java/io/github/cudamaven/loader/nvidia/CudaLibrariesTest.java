package io.github.cudamaven.loader.nvidia;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CudaLibrariesTest {
  @ParameterizedTest
  @CsvSource({
    "cudnn_engines_tensor_ir,true",
    "libcudnn_engines_tensor_ir.so,true",
    "libcudnn_engines_tensor_ir.so.9,true",
    "libcudnn_jni.so,false"
  })
  void aKnownPartOfCudnnIsNvidiasWithOrWithoutAVersion(String name, boolean nvidias) {
    assertThat(CudaLibraries.isAddOn(name)).isEqualTo(nvidias);
  }
}
