import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Whole mvn package runs, taking turns with exec-maven-plugin, CMake, Ninja and ccache. */
final class Builds {
  private static final int ROUNDS = 3;
  // So many builds warm a daemon up, and so many are timed in each scenario.
  private static final int MVND_BUILDS = 15;
  private static final int PLAIN_FILES = 12;
  static final String ARCHITECTURES =
      "-Dcuda.architectures=75-real;80-real;86-real;89-real;90-real;120";
  private static final String PEER =
      """
      <plugin><groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId><version>3.6.4</version>
        <configuration><executable>cmake</executable></configuration>
        <executions>
          <execution><id>configure</id><phase>process-classes</phase><goals><goal>exec</goal></goals><configuration><commandlineArgs>
            -S . -B target/cmake -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_FLAGS=--threads=0 -DJDK=${java.home}
            -DCMAKE_CUDA_ARCHITECTURES=${cuda.architectures} -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
          </commandlineArgs></configuration></execution>
          <execution><id>build</id><phase>process-classes</phase><goals><goal>exec</goal></goals>
            <configuration><commandlineArgs>--build target/cmake</commandlineArgs></configuration></execution>
        </executions></plugin>
      """;
  private static final String CMAKE =
      """
      cmake_minimum_required(VERSION 3.20)
      project(x CXX CUDA)
      file(GLOB kernels src/main/cuda/*.cu)
      add_library(x SHARED src/main/cuda/jni.cpp ${kernels})
      target_include_directories(x PRIVATE ${JDK}/include ${JDK}/include/linux)
      """;
  private static final String CMAKE_OUTPUT =
      "set_target_properties(x PROPERTIES LIBRARY_OUTPUT_DIRECTORY"
          + " ${CMAKE_SOURCE_DIR}/target/classes)\n";
  // CMake has unity builds for CUDA since 3.31.
  private static final String CMAKE_UNITY =
      "set_target_properties(x PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)\n";

  /** The plugin on the sources, the plugin on the peer's CMakeLists.txt, and the peer. */
  private enum Side {
    DIRECT,
    CMAKE,
    PEER
  }

  private final Map<String, Map<Side, List<Double>>> times = new LinkedHashMap<>();

  static void compare(Path folder) {
    Builds builds = new Builds();
    for (int round = 0; round < ROUNDS; round++) {
      builds.round(folder.resolve("plain"), round, Side.values());
      builds.oneJvm(folder.resolve("plain"));
      Disk.children(folder).forEach(Disk::delete);
    }
    builds.print();
  }

  /**
   * Edits under the mvnd on PATH, with a daemon for each side. The times are those that Maven
   * prints, as a client's start depends on how mvnd was installed.
   */
  static void compareUnderMvnd(Path folder) {
    Builds builds = new Builds();
    Map<Side, Sample> samples = new EnumMap<>(Side.class);
    for (Side side : Side.values()) {
      samples.put(side, checkout(folder, "mvnd", side, Builds::plainFiles));
    }
    try {
      for (int turn = 0; turn < 3 * MVND_BUILDS; turn++) {
        boolean edits = turn < 2 * MVND_BUILDS;
        for (Side side : Side.values()) {
          Sample sample = samples.get(side);
          if (edits) {
            sample.editJni(turn);
          }
          sample.mvnd("package", ARCHITECTURES);
          if (turn >= MVND_BUILDS) {
            builds.record(
                side,
                edits ? "one C++ file edited, under mvnd" : "nothing changed, under mvnd",
                sample.figure("Total time: +([\\d.]+) s"));
          }
        }
      }
    } finally {
      samples.values().forEach(sample -> sample.mvnd("--stop"));
    }
    builds.print();
  }

  /** Unity builds, and a tree with one heavy file. */
  static void compareOtherTrees(Path folder) {
    Builds builds = new Builds();
    for (int round = 0; round < ROUNDS; round++) {
      for (Side side : List.of(Side.DIRECT, Side.PEER)) {
        builds.record(
            side,
            "one Thrust file, cold",
            checkout(folder, "thrust", side, Builds::thrustFile).maven("package", ARCHITECTURES));
      }
      builds.unity(folder);
      Disk.children(folder).forEach(Disk::delete);
    }
    builds.print();
  }

  private void print() {
    System.out.println(
        "| Scenario | Peer | Direct | Ratio | CMake project | Ratio |\n|---|---|---|---|---|---|");
    times.forEach(
        (scenario, sides) -> {
          double peer = Sample.median(sides.get(Side.PEER));
          System.out.printf("| %s | %.2f s |", scenario, peer);
          for (Side side : List.of(Side.DIRECT, Side.CMAKE)) {
            double own = sides.containsKey(side) ? Sample.median(sides.get(side)) : 0;
            System.out.print(own == 0 ? " | |" : " %.2f s | %.2f |".formatted(own, own / peer));
          }
          System.out.println();
        });
  }

  private static void plainFiles(Sample sample) {
    for (int i = 0; i < PLAIN_FILES; i++) {
      sample.write(
          "src/main/cuda/k" + i + ".cu",
          """
          __global__ void kernel%1$d(float* x, int n) {
            for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] = sinf(x[i]) * %1$d + expf(x[i]);
          }
          void launch%1$d(float* x, int n) { kernel%1$d<<<64, 256>>>(x, n); }
          """
              .formatted(i));
    }
  }

  private static void thrustFile(Sample sample) {
    sample.write(
        "src/main/cuda/heavy.cu",
        """
        #include <thrust/device_vector.h>
        #include <thrust/scan.h>
        #include <thrust/sort.h>
        float heavy(thrust::device_vector<float>& v) {
          thrust::sort(v.begin(), v.end());
          thrust::inclusive_scan(v.begin(), v.end(), v.begin());
          return thrust::reduce(v.begin(), v.end());
        }
        """);
  }

  private static Sample checkout(Path folder, String name, Side side, Consumer<Sample> tree) {
    String plugin = Sample.PLUGIN.formatted("build");
    Sample sample =
        new Sample(
            folder.resolve(name + side),
            folder.resolve("cache" + side),
            switch (side) {
              case DIRECT -> plugin;
              case CMAKE ->
                  plugin.replace(
                      "<executions>",
                      "<configuration><sourceDirectory>.</sourceDirectory></configuration><executions>");
              case PEER -> PEER;
            });
    sample.write("CMakeLists.txt", side == Side.PEER ? CMAKE + CMAKE_OUTPUT : CMAKE);
    tree.accept(sample);
    return sample;
  }

  private void round(Path folder, int round, Side... sides) {
    // Each goes first in turn.
    List<Side> order = new ArrayList<>(List.of(sides));
    Collections.rotate(order, round);
    order.forEach(side -> time(side, "cold", checkout(folder, "first", side, Builds::plainFiles)));
    order.forEach(
        side ->
            time(side, "second checkout", checkout(folder, "second", side, Builds::plainFiles)));
    Map<Side, Sample> first = new EnumMap<>(Side.class);
    order.forEach(side -> first.put(side, checkout(folder, "first", side, Builds::plainFiles)));
    for (Side side : order) {
      Disk.delete(first.get(side).root.resolve("target"));
      time(side, "after mvn clean", first.get(side));
    }
    order.forEach(side -> time(side, "nothing changed", first.get(side)));
    for (Side side : order) {
      first.get(side).editJni(1);
      time(side, "one C++ file edited", first.get(side));
    }
    for (Side side : order) {
      String file = "src/main/cuda/k0.cu";
      first
          .get(side)
          .write(file, Disk.read(first.get(side).root.resolve(file)).replace("sinf", "cosf"));
      time(side, "one CUDA file edited", first.get(side));
    }
  }

  private void time(Side side, String scenario, Sample sample) {
    record(side, scenario, sample.maven("package", ARCHITECTURES));
  }

  private void oneJvm(Path folder) {
    for (Side side : Side.values()) {
      Sample sample = checkout(folder, "first", side, Builds::plainFiles);
      String maven = System.getProperty("maven.home");
      sample.run(
          "java",
          "-Dmaven.home=" + maven,
          "-cp",
          maven + "/lib/*:" + maven + "/boot/*:" + Path.of("target/benchmark").toAbsolutePath(),
          "OneJvm",
          "-B",
          "-q",
          "package",
          ARCHITECTURES,
          "-Dcuda.cacheDirectory=" + folder.resolve("cache" + side));
      record(
          side,
          "one C++ file edited, in a JVM that has built before",
          sample.figure("median (\\d+)") / 1000);
    }
  }

  private void unity(Path folder) {
    Sample own = checkout(folder, "unity", Side.DIRECT, Builds::plainFiles);
    record(Side.DIRECT, "cold, unity in both", own.maven("package", ARCHITECTURES, "-Dcuda.unity"));
    Sample peer = checkout(folder, "unity", Side.PEER, Builds::plainFiles);
    peer.write("CMakeLists.txt", CMAKE + CMAKE_OUTPUT + CMAKE_UNITY);
    peer.write(
        "pom.xml",
        Disk.read(peer.root.resolve("pom.xml"))
            .replace(">cmake<", ">" + System.getProperty("tools") + "/tools/bin/cmake<"));
    time(Side.PEER, "cold, unity in both", peer);
  }

  private void record(Side side, String scenario, double seconds) {
    times
        .computeIfAbsent(scenario, key -> new EnumMap<>(Side.class))
        .computeIfAbsent(side, key -> new ArrayList<>())
        .add(seconds);
  }
}
