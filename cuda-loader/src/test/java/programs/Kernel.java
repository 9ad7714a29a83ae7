package programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.loader.CudaLoader;
import java.lang.invoke.MethodHandles;

/** Prints the bytes of the kernel k. */
public final class Kernel {
  private Kernel() {}

  public static void main(String[] arguments) {
    System.out.print(new String(CudaLoader.kernel(MethodHandles.lookup(), "k"), UTF_8));
  }
}
