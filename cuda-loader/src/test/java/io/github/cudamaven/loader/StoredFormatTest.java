package io.github.cudamaven.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The fixture is a manifest as format 1 wrote it. Every later version must read it, so it is never
 * edited.
 */
class StoredFormatTest {
  @Test
  void readsAManifestOfFormat1() throws IOException {
    NativesManifest manifest =
        new NativesManifest(
            Fields.read(getClass().getResourceAsStream("/format-1/manifest.properties")));
    assertThat(manifest.variant()).isEqualTo(new Variant(Platform.LINUX_X86_64, 12));
    assertThat(manifest.cudaVersion()).hasToString("12.9.86");
    assertThat(manifest.sourceDigest()).hasSize(64);
    NativeFile file = manifest.find(NativeFile.Kind.LIBRARY, "vectoradd").get(0);
    assertThat(file.path())
        .isEqualTo("META-INF/cuda/com.example/vector-add/linux-x86_64-cuda12/libvectoradd.so");
    assertThat(file.architectures())
        .contains(Architecture.parse("sm_90"), Architecture.parse("compute_120"));
    assertThat(file.needs()).contains("libc.so.6");
    assertThat(file.glibc()).hasToString("2.34");
    assertThat(List.of(file.size(), file.crc32())).allMatch(number -> number > 0);
  }

  @Test
  void aLaterFormatAsksForAnUpgrade() {
    assertThatThrownBy(() -> Fields.read(new ByteArrayInputStream("format=2".getBytes(UTF_8))))
        .hasMessageContaining("upgrade cuda-loader");
  }

  @Test
  void anyTextSurvivesAWriteAndARead() throws IOException {
    String text = " é = \\ # \n ü";
    assertThat(
            Fields.read(new ByteArrayInputStream(new Fields().put("key", text).toBytes()))
                .get("key"))
        .isEqualTo(text);
  }
}
