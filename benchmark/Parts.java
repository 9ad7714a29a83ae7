import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The time and memory of single parts. Each figure is the median of five runs. */
final class Parts {
  private static final int LOADS = 31;
  private static final String BUILD = Sample.PLUGIN.formatted("build");
  private static final String TIMES = "-Dorg.slf4j.simpleLogger.showDateTime=true";
  private static final Path LOADER =
      Path.of("cuda-loader/target/cuda-loader-" + Sample.VERSION + ".jar").toAbsolutePath();

  private Parts() {}

  static double median(DoubleSupplier run) {
    return Sample.median(DoubleStream.generate(run).limit(5).boxed().toList());
  }

  /**
   * The library is padded with code from the toolkit's own programs, which is harder to scan than
   * zeros.
   */
  static Sample library(Path folder, int megabytes) {
    Sample sample = new Sample(folder.resolve("p" + megabytes), folder.resolve("cache"), BUILD);
    Path ptxas = Path.of(System.getProperty("tools"), "cuda-12.9/bin/ptxas");
    sample.write(
        "src/main/cuda/pad.c",
        "__asm__(\".section .rodata\\n.rept "
            + megabytes
            + "\\n.incbin \\\""
            + ptxas
            + "\\\",1000000,1000000\\n.endr\");");
    sample.maven("package", "-Dcuda.version=none");
    return sample;
  }

  static void binaries(Path folder) {
    Sample any = new Sample(folder.resolve("any"), folder.resolve("cache"), "");
    System.out.printf(
        "Audit of examples/vector-add: %.0f ms%n",
        median(
            () -> {
              any.maven(
                  "-f",
                  Path.of("examples/vector-add").toAbsolutePath().toString(),
                  "clean",
                  "process-classes",
                  "-X",
                  "-Dcuda.version=any");
              return any.figure("The audit took (\\d+) ms");
            }));
    for (int megabytes : List.of(50, 500)) {
      Sample sample = library(folder, megabytes);
      sample.environment.put("MAVEN_OPTS", "-Xmx128m " + TIMES);
      double millis =
          median(
              () -> {
                sample.maven(
                    "io.github.cudamaven:cuda-maven-plugin:" + Sample.VERSION + ":inspect",
                    "-Dcuda.artifact=target/cuda/linux-x86_64-cpu/lib/libx.so");
                return sample.figure("(\\d+) \\[INFO] BUILD")
                    - sample.figure("(\\d+) \\[INFO] --- cuda");
              });
      System.out.printf("Inspecting %d MB, 128 MB heap: %.0f ms%n", megabytes, millis);
    }
  }

  /**
   * One plain kernel file after an edit. A step lasts from the start of its compiler to its end.
   */
  static void nvrtc(Path folder) {
    Sample sample = new Sample(folder.resolve("p"), folder.resolve("cache"), BUILD);
    Disk.delete(sample.root.resolve("src"));
    sample.environment.put("MAVEN_OPTS", TIMES);
    for (int jobs : List.of(1, Runtime.getRuntime().availableProcessors())) {
      Map<String, List<Double>> times = new TreeMap<>();
      for (int round = 0; round < 5; round++) {
        for (String compiler : List.of("nvcc", "nvrtc")) {
          sample.write(
              "src/main/kernels/k.cu",
              "__global__ void k(float* x) { x[threadIdx.x] = sinf(x[0]) * %d + expf(x[%d]); }"
                  .formatted(round, jobs));
          sample.maven(
              "process-classes",
              "-X",
              Builds.ARCHITECTURES,
              "-Dcuda.jobs=" + jobs,
              "-Dcuda.kernelCompiler=" + compiler,
              "-Dcuda.home=" + System.getProperty("tools") + "/cuda-13.2");
          times
              .computeIfAbsent(compiler, key -> new ArrayList<>())
              .add(
                  sample.figure("(\\d+) \\[INFO] \\[1/1]")
                      - sample.figure("(\\d+) \\[DEBUG] .*(?:--fatbin|NvrtcWorker)"));
        }
      }
      double nvcc = Sample.median(times.get("nvcc"));
      double nvrtc = Sample.median(times.get("nvrtc"));
      System.out.printf(
          "A kernel file with jobs=%d: NVRTC %.0f ms, nvcc %.0f ms, ratio %.2f%n",
          jobs, nvrtc, nvcc, nvrtc / nvcc);
    }
  }

  static void bindings(Path folder) {
    Sample sample =
        new Sample(
            folder.resolve("p"), folder.resolve("cache"), Sample.PLUGIN.formatted("bindings"));
    sample.environment.put("MAVEN_OPTS", TIMES);
    System.out.printf(
        "Generating all of cuda.h: %.0f ms%n",
        median(
            () -> {
              sample.maven("clean", "generate-sources");
              return sample.figure("(\\d+) \\[INFO] Generated")
                  - sample.figure("(\\d+) \\[INFO] --- cuda");
            }));
    // A stub driver returns at once, so all of the time is the bindings' and the JDK's.
    String tools = System.getProperty("tools");
    Disk.write(
        folder.resolve("libcuda.so.1"),
        Disk.bytes(Path.of(tools, "cuda-13.2/targets/x86_64-linux/lib/stubs/libcuda.so")));
    sample.environment.put("LD_LIBRARY_PATH", folder.toString());
    sample.write(
        "First.java",
        "class First { public static void main(String[] a) { long t = System.nanoTime();"
            + " b.Cuda.cuInit(0); System.out.println((System.nanoTime() - t) / 1e6); } }");
    sample.run(
        tools + "/jdk-25/bin/javac",
        "-d",
        "out",
        "First.java",
        "target/generated-sources/cuda/default/b/Cuda.java");
    System.out.printf(
        "First call through the bindings: %.0f ms%n",
        median(
            () -> {
              sample.run(
                  tools + "/jdk-25/bin/java",
                  "--enable-native-access=ALL-UNNAMED",
                  "-cp",
                  "out",
                  "First");
              return sample.figure("([\\d.]+)");
            }));
  }

  private static void kernel(Path folder) {
    Sample sample = new Sample(folder.resolve("kernel"), folder.resolve("cache"), BUILD);
    Disk.delete(sample.root.resolve("src"));
    sample.write("src/main/kernels/k.cu", "__global__ void k(int* p) { *p = 1; }");
    sample.maven("package", "-Dcuda.version=13");
    sample.write(
        "Get.java",
        """
        class Get {
          public static void main(String[] path) throws Exception {
            long start = System.nanoTime();
            if (path.length == 0) io.github.cudamaven.loader.CudaLoader.kernel(java.lang.invoke.MethodHandles.lookup(), "k");
            else Get.class.getResourceAsStream(path[0]).readAllBytes();
            System.out.println((System.nanoTime() - start) / 1e6);
          }
        }
        """);
    String classPath = "out:target/x-1.jar:target/x-1-cuda13.jar:" + LOADER;
    sample.run("javac", "-d", "out", "-cp", classPath, "Get.java");
    System.out.printf(
        "CudaLoader.kernel: %.0f ms, reading any one resource alone %.0f ms%n",
        median(() -> sample.figureOf("java", "-cp", classPath, "Get")),
        median(
            () ->
                sample.figureOf(
                    "java",
                    "-cp",
                    classPath,
                    "Get",
                    "/META-INF/cuda/b/x/cuda13/manifest.properties")));
  }

  static void loader(Path folder) {
    kernel(folder);
    for (int megabytes : List.of(1, 500)) {
      Sample sample = library(folder, megabytes);
      sample.write(
          "Load.java",
          """
          class Load {
            public static void main(String[] path) throws Exception {
              long start = System.nanoTime();
              if (path.length == 0) io.github.cudamaven.loader.CudaLoader.load(java.lang.invoke.MethodHandles.lookup(), "x");
              else if (path[0].endsWith(".so")) System.load(path[0]);
              else Load.class.getResourceAsStream(path[0]).readAllBytes();
              System.out.println((System.nanoTime() - start) / 1e6);
            }
          }
          """);
      String classPath = "out:target/x-1.jar:target/x-1-linux-x86_64-cpu.jar:" + LOADER;
      sample.run("javac", "-d", "out", "-cp", classPath, "Load.java");
      // This leaves the driver query out.
      sample.environment.put("CUDA_VISIBLE_DEVICES", "");
      List<String> java =
          List.of("java", "-Xmx32m", "-Dcuda.loader.directory=" + folder, "-cp", classPath, "Load");
      ToDoubleFunction<List<String>> timed =
          more ->
              sample.figureOf(Stream.concat(java.stream(), more.stream()).toArray(String[]::new));
      List<String> resource = List.of("/META-INF/cuda/b/x/linux-x86_64-cpu/manifest.properties");
      List<String> library = List.of(sample.root + "/target/cuda/linux-x86_64-cpu/lib/libx.so");
      double first = timed.applyAsDouble(List.of());
      double[] warm = new double[LOADS];
      double[] floor = new double[LOADS];
      for (int i = 0; i < LOADS; i++) {
        warm[i] = timed.applyAsDouble(List.of());
        floor[i] = timed.applyAsDouble(resource);
      }
      Arrays.sort(warm);
      Arrays.sort(floor);
      System.out.printf(
          "Loading %d MB, 32 MB heap: first %.0f ms, warm %.1f ms, reading any one resource %.1f ms"
              + " (ratio %.2f), System.load alone %.1f ms%n",
          megabytes,
          first,
          warm[LOADS / 2],
          floor[LOADS / 2],
          warm[LOADS / 2] / floor[LOADS / 2],
          median(() -> timed.applyAsDouble(library)));
    }
  }
}
