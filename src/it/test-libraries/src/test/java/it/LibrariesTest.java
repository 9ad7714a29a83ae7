package it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.cudamaven.loader.CudaLoader;
import java.lang.invoke.MethodHandles;
import org.junit.jupiter.api.Test;

class LibrariesTest {
  @Test
  void oneTestLibraryCallsAnother() {
    CudaLoader.load(MethodHandles.lookup(), "second");
    assertEquals(42, value());
  }

  static native int value();
}
