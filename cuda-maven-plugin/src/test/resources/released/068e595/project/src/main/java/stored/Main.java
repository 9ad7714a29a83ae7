package stored;

import io.github.cudamaven.loader.CudaLoader;
import io.github.cudamaven.loader.LoadedLibrary;
import java.lang.invoke.MethodHandles;

/** Loads a library, a source and, in a CUDA variant, a kernel. */
public final class Main {
  static final int STEP = 2;

  static native int value();

  public static void main(String[] args) {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    LoadedLibrary library = CudaLoader.load(lookup, "stored");
    System.out.println(library.classifier() + " " + value());
    System.out.println(CudaLoader.source(lookup, "fill.cl").text());
    if (library.isCuda()) {
      System.out.println("kernel of " + CudaLoader.kernel(lookup, "fill").length + " bytes");
    }
  }
}
