package it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.cudamaven.loader.CudaLoader;
import java.lang.invoke.MethodHandles;
import org.junit.jupiter.api.Test;

class TargetsTest {
  @Test
  void theNamedTargetLoadsWithWhatItNeeds() {
    CudaLoader.load(MethodHandles.lookup(), "front");
    assertEquals(42, Answer.value());
  }
}
