package spark;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** A cancelled task is the first to load the library, which is in the jars that it is given. */
public final class Host {
  private static final CompletableFuture<Void> STARTED = new CompletableFuture<>();
  private static final CompletableFuture<Boolean> STILL_INTERRUPTED = new CompletableFuture<>();

  private Host() {}

  private static void runLib() throws ReflectiveOperationException {
    Class<?> lib = Thread.currentThread().getContextClassLoader().loadClass("small.Lib");
    lib.getMethod("main", String[].class).invoke(null, (Object) new String[0]);
  }

  private static void runOnceCancelled() {
    try {
      // Spark's class loader would swallow the interrupt before CudaLoader saw it.
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      loader.loadClass("small.Lib");
      Class.forName("io.github.cudamaven.loader.CudaLoader", true, loader);
      STARTED.complete(null);
      while (!Thread.currentThread().isInterrupted()) {
        LockSupport.park();
      }
      runLib();
      STILL_INTERRUPTED.complete(Thread.currentThread().isInterrupted());
    } catch (ReflectiveOperationException e) {
      STARTED.completeExceptionally(e);
      STILL_INTERRUPTED.completeExceptionally(e);
    }
  }

  public static void main(String[] jars) {
    SparkConf settings =
        new SparkConf()
            .setMaster("local[2]")
            .setAppName("host")
            .setJars(jars)
            .set("spark.ui.enabled", "false")
            .set("spark.driver.host", "127.0.0.1");
    try (JavaSparkContext spark = new JavaSparkContext(settings)) {
      spark.setJobGroup("first", "to be cancelled", true);
      spark.parallelize(List.of(1), 1).foreachAsync(item -> runOnceCancelled());
      STARTED.join();
      spark.cancelJobGroup("first");
      System.out.println("interrupted " + STILL_INTERRUPTED.join());
      spark.clearJobGroup();
      spark.parallelize(List.of(1, 2), 2).foreach(item -> runLib());
    }
  }
}
