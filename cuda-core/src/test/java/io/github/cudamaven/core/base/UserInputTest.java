package io.github.cudamaven.core.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.audit.Policy;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.VersionRequest;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values as people type them give what the clean form gives. */
class UserInputTest {
  @Test
  void listsSplitAtCommasSemicolonsAndSpace() {
    assertThat(UserInput.words(List.of(" 8.0;8.6+PTX,\n  90 ,", "90")))
        .containsExactly("8.0", "8.6+PTX", "90");
    assertThat(UserInput.paths(List.of("\"/a b\",\n /c ,"))).containsExactly("/a b", "/c");
  }

  @Test
  void optionsSplitWhereAShellUserWouldExpect() {
    assertThat(
            UserInput.options(
                List.of(
                    "-Xptxas -v",
                    " -O2\n -Wl,-z,now ",
                    "-I/my headers",
                    "-include a b.h",
                    "-DX=a b",
                    "")))
        .containsExactly(
            "-Xptxas", "-v", "-O2", "-Wl,-z,now", "-I/my headers", "-include", "a b.h", "-DX=a b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"12.6", "12.6.0", "CUDA12.6", " cuda-12.6, ", "CUDA 12.6", "12.6.x", "v12.6"})
  void versions(String typed) {
    assertThat(VersionRequest.parse(List.of(typed)))
        .containsExactly(new VersionRequest(false, Version.of(12, 6)));
  }

  @Test
  void aMajorAloneIsNotItsFirstMinor() {
    assertThat(VersionRequest.parse(List.of("12,12.0")).get(0).accepts(Version.parse("12.9.86")))
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "linux-amd64,linux-x86_64",
    "Linux_X86_64,linux-x86_64",
    "linux-arm64,linux-aarch64",
    "Windows 11-amd64,windows-x86_64",
    "win-x64,windows-x86_64"
  })
  void platforms(String typed, String clean) {
    assertThat(Platform.find(typed)).hasToString(clean);
  }

  @Test
  void aTypoGetsTheChoices() {
    assertThat(UserInput.choice(Target.BuildType.class, " Debug\n", Option.BUILD_TYPE))
        .isEqualTo(Target.BuildType.DEBUG);
    assertThatThrownBy(() -> UserInput.choice(KernelFormat.class, "fatbn", Option.KERNEL_FORMAT))
        .hasMessageContainingAll("<kernelFormat>", "fatbin, ptx, cubin, optix-ir, source");
    assertThatThrownBy(() -> VersionRequest.parse(List.of("twelve")))
        .hasMessageContainingAll("-Dcuda.version", "12.6");
    assertThatThrownBy(() -> Policy.from(new Configuration().set(Option.ALLOW, "buildpth")))
        .hasMessageContaining("build-path");
  }

  @Test
  void sizes() {
    assertThat(
            Stream.of("500", "500 MB", "0.5g", "2KiB")
                .map(text -> UserInput.size(text, Option.CACHE_SIZE)))
        .containsExactly(500_000_000L, 500_000_000L, 500_000_000L, 2048L);
  }
}
