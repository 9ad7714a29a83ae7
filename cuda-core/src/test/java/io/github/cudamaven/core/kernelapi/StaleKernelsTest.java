package io.github.cudamaven.core.kernelapi;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Classes that are generated and compiled again with no build after that, as by mvn compile. */
class StaleKernelsTest {
  private static final Path RELEASED =
      Path.of("src/test/resources/released/aed37e4/kernel-api").toAbsolutePath();

  @TempDir Path folder;

  private KernelProject built(String source) {
    KernelProject project = new KernelProject(folder, "12.9").kernel("k.cu", source);
    project.workspace.kernelCompiler = Target.KernelCompiler.NVRTC;
    project.generate().main("new KKernels(gpu);").compile().workspace.build();
    return project.onStandIn();
  }

  private static void assertRefused(KernelProject project, String why) {
    ProcessResult run = project.onStandIn().start("Main");
    assertThat(run.succeeded()).as(run.output()).isFalse();
    assertThat(run.output().lines()).doesNotContain("load");
    assertThat(run.output())
        .contains(
            "UnsatisfiedLinkError: Cannot load k.cu: demo.KKernels was generated for",
            why,
            "mvn package");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          extern "C" __global__ void f(int a) {} | extern "C" __global__ void f(float a) {} | f has (int32), not (float)
          __global__ void f(int a) {} | __global__ void f(float a) {} | _Z1ff is absent
          struct P { float a, b; }; __global__ void f(P p) {} | struct P { float b, a; }; __global__ void f(P p) {} | other members, offsets or values in P
          __global__ void f(int w, int h) {} | __global__ void f(int h, int w) {} | has the order (w, h), not (h, w)
          union U { int i; }; extern "C" __global__ void f(U u) {} | extern "C" __global__ void f(float u) {} | f is absent, or has other parameters
          __device__ int n; | __device__ float n; | n has (int32), not (float)
          """)
  void aClassRefusesKernelsWithOtherSignaturesUntilTheyAreBuilt(
      String before, String after, String why) {
    KernelProject project = built(before).kernel("k.cu", after).generate().compile();
    assertRefused(project, why);
    project.workspace.build();
    assertThat(project.run("Main")).contains("load");
  }

  @Test
  void aRenamedParameterIsNoDifference() {
    KernelProject project = built("__global__ void f(int a, int b) {}");
    project.kernel("k.cu", "__global__ void f(int a, int c) {}").generate().compile();
    assertThat(project.run("Main")).contains("load");
  }

  @Test
  void aClassRefusesKernelsThatWereBuiltBeforeThereWasOne() {
    KernelProject project = new KernelProject(folder).kernel("k.cu", Workspace.KERNEL);
    project.workspace.build();
    assertRefused(project.generate().main("new KKernels(gpu);").compile(), "before this class");
  }

  @Test
  void aVariantInWhichAKernelsBodyIsCompiledOutIsAccepted() {
    KernelProject project = new KernelProject(folder, "12.9", "13.0");
    project.kernel(
        "k.cu",
        """
        struct P { int a; };
        __global__ void f(int* p, const __grid_constant__ P q) {
        #if __CUDACC_VER_MAJOR__ < 13
          *p = q.a;
        #endif
        }
        """);
    project.generate().main("new KKernels(gpu).f(one, null, new KKernels.P(7));");
    assertThat(project.runOnStandIn()).singleElement().asString().contains("07000000");
  }

  @Test
  void theRecordIsThatOfTheChosenJarAndNotOfAnotherOnTheClassPath() {
    KernelProject project = built("extern \"C\" __global__ void f(int a) {}");
    Path old = Disk.write(folder.resolve("old.jar"), Disk.bytes(project.workspace.build()));
    project.workspace.moreClassPath.add(old);
    project.kernel("k.cu", "extern \"C\" __global__ void f(float a) {}").generate();
    assertThat(project.runOnStandIn()).isEmpty();
  }

  @Test
  void releasedClassesAndJarsAreCheckedByWhatTheyRecorded() {
    KernelProject project = new KernelProject(folder).onStandIn();
    List<Path> classPath = project.workspace.moreClassPath;
    classPath.addAll(List.of(RELEASED.resolve("k-1.jar"), RELEASED.resolve("k-1-cuda13.jar")));
    assertThat(project.run("Main")).contains("scale", "02000000");
    classPath.add(0, RELEASED.resolve("edited-classes.jar"));
    assertRefused(project, "scale has (float*, int32), not (float*, float)");
  }
}
