package it;

import io.github.cudamaven.loader.CudaLoader;
import java.lang.invoke.MethodHandles;

/** One native method. */
public final class Gather {
  static {
    CudaLoader.load(MethodHandles.lookup(), "gather");
  }

  private Gather() {}

  public static native int value();
}
