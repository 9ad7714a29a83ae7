package it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.cudamaven.loader.CudaLoader;
import java.lang.invoke.MethodHandles;
import org.junit.jupiter.api.Test;

class ExportsTest {
  @Test
  void onlyTheListedSymbolIsExported() {
    CudaLoader.load(MethodHandles.lookup(), "exports");
    assertEquals(10, Answer.value());
  }
}
