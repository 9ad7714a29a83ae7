package io.github.cudamaven.loader;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A program that was compiled against an earlier release keeps linking. */
class ReleasedApiTest {
  @ParameterizedTest
  @ValueSource(strings = {"068e595", "aed37e4"})
  void everyReleasedClassAndMethodIsStillThere(String release) throws IOException {
    List<String> now = new ArrayList<>();
    for (Class<?> type :
        List.of(CudaLoader.class, LoadedLibrary.class, LoadResult.class, KernelSource.class)) {
      now.add(type.toGenericString());
      Arrays.stream(type.getMethods()).map(Method::toGenericString).forEach(now::add);
    }
    assertThat(now)
        .containsAll(
            Files.readAllLines(Path.of("src/test/resources/released", release, "api.txt")));
  }
}
