package io.github.cudamaven.core.toolkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.base.UserInput;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against the lists of real toolkits. */
class ArchitecturesTest {
  @TempDir static Path folder;

  private static String resolve(String version, String typed, Integer... gpus) {
    Workspace space = new Workspace(folder.resolve("p")).cuda(version);
    return Text.join(
        Architectures.resolve(
            UserInput.words(List.of(typed)),
            new Toolkits(space.machine(), space.search()).find(VersionRequest.ANY).orElseThrow(),
            () -> List.of(gpus)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "80|sm_80 compute_80",
        "80-real|sm_80",
        "80-virtual|compute_80",
        "SM_80|sm_80",
        "compute_80|compute_80",
        "8.0;8.6+PTX|sm_80 sm_86 compute_86",
        "90a-real, 10.0f,|sm_90a sm_100f",
        "12.0|sm_120"
      })
  void readsEverySpelling(String typed, String expected) {
    assertThat(resolve("13.0", typed)).isEqualTo(expected);
  }

  @Test
  void eachToolkitHasItsOwnDefault() {
    assertThat(resolve("12.4", "")).isEqualTo("sm_50 sm_60 sm_70 sm_80 sm_90 compute_90");
    assertThat(resolve("13.0", "")).isEqualTo("sm_75 sm_80 sm_90 sm_100 sm_110 sm_120 compute_120");
  }

  @Test
  void anArchitectureThatTheToolkitLacksGetsItsList() {
    assertThatThrownBy(() -> resolve("13.0", "70"))
        .hasMessageContainingAll("-Dcuda.architectures", "75 80 86");
    assertThatThrownBy(() -> resolve("12.4", "120"))
        .hasMessageContainingAll("CUDA 12.4", "90 90a.");
    assertThatThrownBy(() -> resolve("12.4", "ampere")).hasMessageContaining("all-major");
  }

  @Test
  void nativeNeedsAGpu() {
    assertThatThrownBy(() -> resolve("13.0", "native")).hasMessageContaining("no NVIDIA GPU");
    assertThat(resolve("13.0", "native", 86, 86)).isEqualTo("sm_86");
  }
}
