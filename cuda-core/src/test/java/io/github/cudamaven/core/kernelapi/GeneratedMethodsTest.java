package io.github.cudamaven.core.kernelapi;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.base.Option;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratedMethodsTest {
  @TempDir Path folder;

  @Test
  void aKernelIsAMethodWithItsOwnParameterNames() {
    KernelProject project =
        new KernelProject(folder)
            .kernel(
                "blas.cu",
                "__global__ void saxpy(float a, const float* __restrict__ x, float* y, int n) {}")
            .generate();
    assertThat(project.classes()).containsExactly("BlasKernels");
    assertThat(project.members("BlasKernels"))
        .containsExactly("saxpy(float a, DeviceArray.OfFloat x, DeviceArray.OfFloat y, int n)");
    assertThat(project.source("BlasKernels"))
        .contains("saxpy(float a, const float* x, float* y, int n)")
        .doesNotContain(folder.toString());
    assertThat(
            project
                .main("new BlasKernels(gpu).saxpy(Grid.covering(1000), 2f, null, null, 1000);")
                .runOnStandIn())
        .containsExactly(
            "_Z5saxpyfPKfPfi<<<4,1,1|256,1,1|0|default>>> 00000040 0000000000000000"
                + " 0000000000000000 e8030000");
    assertThat(
            project
                .main("new BlasKernels(gpu).saxpy(one, 2f, gpu.copyOf(new double[1]), null, 1);")
                .javac()
                .output())
        .contains("OfDouble cannot be converted to OfFloat");
  }

  @ParameterizedTest
  @CsvSource({"12.4,70", "13.2,100"})
  void everyToolkitGivesTheSameMethods(String cuda, String architecture) {
    KernelProject project = new KernelProject(folder, cuda);
    project.workspace.architectures = architecture;
    project
        .kernel(
            "k.cu",
            """
            #include <cuda_fp16.h>
            #include <cuda_bf16.h>
            #include <cstdint>
            namespace geo {
            enum class Mode : unsigned char { A, B = 200 };
            struct Point { float x; Mode mode; double d[2][3]; static int shared; };
            __constant__ float weights[3];
            __global__ void move(Point p, Point* all) { all[0] = p; }
            }
            extern "C" __global__ void numbers(bool b, char c, unsigned short s, uint32_t u, size_t n, double d, __half h, __nv_bfloat16 f) {}
            __global__ void pointers(void* any, const bool* b, __half* h, float** rows, float (*matrix)[4], int array[], uint8_t* bytes) {}
            __global__ void vectors(float4 v, __half2 h, dim3 size, uchar4* pixels) { pixels[0].x = 1; }
            template <class T, int N> __global__ void scale(T* x, T by) {}
            template __global__ void scale<double, 4>(double*, double);
            template __global__ void scale<float, 4>(float*, float);
            static __global__ void __launch_bounds__(64) hidden(const __grid_constant__ geo::Point p, float* x) { *x = p.x; }
            __device__ int counter;
            __device__ float* table;
            __constant__ const int fixed = 3;
            """)
        .generate()
        .compile();
    assertThat(project.warnings()).isEmpty();
    assertThat(project.members("KKernels"))
        .containsExactly(
            "setWeights(float[] value)",
            "float[] getWeights()",
            "move(Point p, DeviceArray.Of<Point> all)",
            "numbers(boolean b, byte c, short s, int u, long n, double d, float h, float f)",
            "pointers(DeviceArray<?> any, DeviceArray.OfBoolean b, DeviceArray.OfHalf h,"
                + " DeviceArray.OfLong rows, DeviceArray.OfFloat matrix, DeviceArray.OfInt array,"
                + " DeviceArray.OfByte bytes)",
            "vectors(Float4 v, Half2 h, Dim3 size, DeviceArray.Of<Uchar4> pixels)",
            "scale(DeviceArray.OfDouble x, double by)",
            "scale(DeviceArray.OfFloat x, float by)",
            "hidden(Point p, DeviceArray.OfFloat x)",
            "setCounter(int value)",
            "int getCounter()",
            "setTable(DeviceArray.OfFloat array)",
            "enum Mode",
            "record Point(float x, Mode mode, double[][] d)");
    project.workspace.set(Option.KERNEL_FORMAT, "fatbin").build();
    assertThat(project.workspace.logText()).doesNotContain("kernel-signature");
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"12.9,120", "13.0,80"})
  void soDoThoseBetweenTheOldestAndTheNewest(String cuda, String architecture) {
    everyToolkitGivesTheSameMethods(cuda, architecture);
  }

  @Test
  void kernelsThatJavaCouldNotTellApartGetLongerNames() {
    KernelProject project =
        new KernelProject(folder)
            .kernel(
                "k.cu",
                """
                namespace a { __global__ void run(int) {} }
                namespace b::c { __global__ void run(int) {} }
                __global__ void fill(int* p, int v) {}
                __global__ void fill(unsigned* p, int v) {}
                template <int N> __global__ void tile(float* p) {}
                template __global__ void tile<16>(float*);
                template __global__ void tile<-1>(float*);
                template <class... T> __global__ void pack(T... values) {}
                template __global__ void pack(int, float);
                __global__ void native(int grid, int final, int Launch, int buffer$) {}
                __global__ void wait() {}
                """)
            .generate()
            .compile();
    assertThat(project.members("KKernels"))
        .containsExactlyInAnyOrder(
            "a_run(int arg0)",
            "b_c_run(int arg0)",
            "fill_int(DeviceArray.OfInt p, int v)",
            "fill_unsigned_int(DeviceArray.OfInt p, int v)",
            "tile_16(DeviceArray.OfFloat p)",
            "tile_minus1(DeviceArray.OfFloat p)",
            "pack(int values, float values_2)",
            "native_(int grid, int final_, int Launch_, int buffer_)",
            "wait()");
  }

  @Test
  void whatJavaCannotExpressIsReportedWithItsLineAndTheRestWorks() {
    KernelProject project =
        new KernelProject(folder)
            .kernel(
                "k.cu",
                """
                union U { int i; float f; };
                struct Bits { int a : 3; };
                struct Outer { Bits inner; };
                __global__ void byUnion(U u) {}
                __global__ void byBits(int n, Outer o) {}
                __global__ void byFunction(float (*f)(float)) {}
                __global__ void byWide(__int128 wide) {}
                namespace { __global__ void unnamed() {} }
                __global__ void toUnion(U* u) { u->i = 1; }
                __constant__ U setting;
                __global__ void fine(int n) {}
                struct Large { double d[40]; }; __global__ void unread(Large large) {}
                """)
            .kernel("templates.cu", "template <class T> __global__ void never(T) {}")
            .generate();
    assertThat(
            project.warnings().stream()
                .map(
                    line ->
                        line.replace("src/main/kernels/", "")
                            .replaceFirst("\\. (Pass|Keep|Use|A template) .*", "")))
        .containsExactlyInAnyOrder(
            "k.cu:4: byUnion gets no Java method. The parameter u is a union",
            "k.cu:5: byBits gets no Java method. The parameter o is a struct with a bit field"
                + " (Bits::a)",
            "k.cu:6: byFunction gets no Java method. The parameter f is a function pointer",
            "k.cu:7: byWide gets no Java method. The parameter wide is a number of 128 bits"
                + " (__int128)",
            "k.cu:8: (anonymous namespace)::unnamed gets no Java method. Its symbol changes from"
                + " build to build",
            "k.cu:9: toUnion takes any device array for u, which points to a union.",
            "k.cu:10: setting gets no Java method. It is a union",
            "k.cu:12: unread gets no Java method. It never reads a struct that it takes, so the"
                + " compiler does not describe that parameter",
            "templates.cu has no kernel");
    assertThat(project.main("new KKernels(gpu).fine(one, 7);").runOnStandIn())
        .containsExactly("_Z4finei 07000000");
  }

  @Test
  void aHeadersTypeIsOneJavaTypeForAllFiles() {
    KernelProject project =
        new KernelProject(folder)
            .kernel(
                "body.h",
                "typedef struct { float mass; } body_t; typedef enum { SLOW, FAST } speed;")
            .kernel(
                "init_kernels.cu",
                "#include \"body.h\"\n"
                    + "struct Grid { int n; };\n"
                    + "__global__ void init(body_t* all, Grid g, speed s) { all->mass = 1; }")
            .kernel(
                "sim/2d step.cu",
                "#include \"body.h\"\n"
                    + "struct Grid { float n; };\n"
                    + "__global__ void step(body_t* all, Grid g) { all->mass++; }")
            .generate()
            .main(
                """
                var all = gpu.allocate(KernelTypes.BodyT.ELEMENT, 4);
                new InitKernels(gpu).init(one, all, new InitKernels.GridStruct(1), KernelTypes.Speed.FAST);
                new Sim2dStepKernels(gpu).step(one, all, new Sim2dStepKernels.GridStruct(1f));
                """);
    assertThat(project.runOnStandIn())
        .satisfiesExactly(
            init -> assertThat(init).endsWith(" 01000000 01000000"),
            step -> assertThat(step).endsWith(" 0000803f"));
  }

  @Test
  void recordsAndVariablesComeBackAsTheyWereWritten() {
    KernelProject project =
        new KernelProject(folder)
            .kernel(
                "k.cu",
                """
                enum Sign { MINUS = -1, PLUS = 1 };
                struct Base { short id; };
                struct Tree;
                struct Link { Tree* to; };
                struct Tree : Base { Link left; struct { bool leaf; }; Sign signs[2]; Link more[2]; };
                __constant__ Tree root;
                __constant__ float matrix[2][2];
                __device__ Sign sign;
                __global__ void walk(Tree* t) { *t = root; }
                """)
            .generate()
            .main(
                """
                var k = new KKernels(gpu);
                var link = new KKernels.Link(null);
                var signs = new KKernels.Sign[] {KKernels.Sign.MINUS, KKernels.Sign.PLUS};
                var tree = new KKernels.Tree((short) 5, link, true, signs, new KKernels.Link[] {link, link});
                k.setRoot(tree);
                System.out.println(k.getRoot().equals(tree) + " " + gpu.copyOf(new KKernels.Tree[] {tree}).toArray()[0]);
                k.setMatrix(new float[] {1, 2, 3, 4});
                System.out.println(java.util.Arrays.toString(k.getMatrix()));
                for (Runnable wrong : java.util.List.<Runnable>of(
                    () -> k.setMatrix(new float[5]),
                    () -> k.setRoot(new KKernels.Tree((short) 5, link, true, new KKernels.Sign[3], null)),
                    () -> gpu.copyOf(new int[] {0}).as(KKernels.Sign.ELEMENT).toArray())) {
                  try { wrong.run(); } catch (RuntimeException e) { System.out.println(e.getMessage()); }
                }
                """);
    assertThat(project.runOnStandIn())
        .containsExactly(
            "true Tree[5, Link[to=null], true, [MINUS, PLUS], [Link[to=null], Link[to=null]]]",
            "[1.0, 2.0, 3.0, 4.0]",
            "5 elements do not fit into 4, in a copy of float[4] of GPU 0",
            "Tree.signs has 3 elements, and needs 2",
            "The GPU has the value 0, which is no constant of Sign");
  }

  @Test
  void theKernelsThatCubBringsAreLeftOut() {
    KernelProject project =
        new KernelProject(folder)
            .kernel(
                "k.cu",
                """
                #include <cub/block/block_reduce.cuh>
                #include <cub/util_device.cuh>
                __global__ void sum(int* p) { __shared__ cub::BlockReduce<int, 64>::TempStorage s; *p = cub::BlockReduce<int, 64>(s).Sum(*p); }
                """)
            .generate();
    assertThat(project.warnings()).isEmpty();
    assertThat(project.members("KKernels")).containsExactly("sum(DeviceArray.OfInt p)");
  }
}
