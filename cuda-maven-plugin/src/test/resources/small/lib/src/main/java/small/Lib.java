package small;

import io.github.cudamaven.loader.CudaLoader;
import java.lang.invoke.MethodHandles;

/** Prints what the native method returns. */
public final class Lib {
  private Lib() {}

  static native int answer();

  public static void main(String[] arguments) {
    CudaLoader.load(MethodHandles.lookup(), "lib");
    System.out.println(answer());
  }
}
