package programs;

import io.github.cudamaven.loader.CudaLoader;
import io.github.cudamaven.loader.LoadResult;
import io.github.cudamaven.loader.LoadedLibrary;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Prints its variant and value; with an argument, what tryLoad says and what is mapped. */
public final class Lib {
  private Lib() {}

  static native int value();

  public static LoadedLibrary load() {
    return CudaLoader.load(MethodHandles.lookup(), "x");
  }

  public static void main(String[] arguments) throws IOException {
    if (arguments.length == 0) {
      System.out.println(load().variant() + " " + value());
      return;
    }
    CudaLoader.tryLoad(MethodHandles.lookup(), "x");
    LoadResult result = CudaLoader.tryLoad(MethodHandles.lookup(), "x");
    System.out.printf(
        "gpu=%s cuda=%s %s: %s%n",
        CudaLoader.hasGpu(),
        result.isCuda(),
        result.isLoaded() ? "value=" + value() : "not loaded",
        result.reason());
    for (String line : Files.readAllLines(Paths.get("/proc/self/maps"))) {
      if (line.matches(".* r-xp .*/lib(cu|nv).*")) {
        System.out.println("mapped " + line.substring(line.indexOf('/')));
      }
    }
  }
}
