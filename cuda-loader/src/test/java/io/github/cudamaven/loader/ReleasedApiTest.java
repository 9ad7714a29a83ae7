package io.github.cudamaven.loader;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A program that was compiled against an earlier release keeps tables. */
class ReleasedApiTest {
  @Test
  void everyReleasedClassAndMethodIsStillThere() throws IOException {
    List<String> now = new ArrayList<>();
    for (Class<?> type : List.of(CudaLoader.class, LoadedLibrary.class, KernelSource.class)) {
      now.add(type.toGenericString());
      Arrays.stream(type.getMethods()).map(Method::toGenericString).forEach(now::add);
    }
    assertThat(now)
        .containsAll(Files.readAllLines(Path.of("src/test/resources/released/068e595/api.txt")));
  }
}
