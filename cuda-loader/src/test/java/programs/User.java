package programs;

import io.github.cudamaven.loader.CudaLoader;
import java.lang.invoke.MethodHandles;

/** A second module, whose library needs one of Lib's. Its arguments are for SideBySide. */
public final class User {
  private User() {}

  static native int more();

  public static void main(String[] arguments) throws Exception {
    SideBySide.main(arguments);
    if (!Boolean.getBoolean("alone")) {
      Lib.load();
    }
    CudaLoader.load(MethodHandles.lookup(), "x");
    System.out.println(more());
  }
}
