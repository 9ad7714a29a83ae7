package it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.cudamaven.loader.CudaLoader;
import java.lang.invoke.MethodHandles;
import org.junit.jupiter.api.Test;

class UnityTest {
  @Test
  void bothFilesAreInTheLibrary() {
    CudaLoader.load(MethodHandles.lookup(), "unity");
    assertEquals(42, Answer.value());
  }
}
