package it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.cudamaven.loader.CudaLoader;
import java.lang.invoke.MethodHandles;
import org.junit.jupiter.api.Test;

class BundledTest {
  @Test
  void theLibraryLoadsWithItsDependency() {
    CudaLoader.load(MethodHandles.lookup(), "bundled-libraries");
    assertEquals(42, Answer.value());
  }
}
