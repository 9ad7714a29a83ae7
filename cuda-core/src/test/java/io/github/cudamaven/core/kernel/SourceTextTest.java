package io.github.cudamaven.core.kernel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.goal.TestGoal;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A source is built whole or refused, however it was saved. */
class SourceTextTest {
  private static final String TWO =
      """
      extern "C" __global__ void first(int* x) { *x = 1; }
      // a comment
      extern "C" __global__ void second(int* x) { *x = 2; }
      """;

  @TempDir Path folder;

  private static byte[] saved(String form) {
    return switch (form) {
      case "utf16" -> TWO.getBytes(UTF_16);
      case "utf16le" -> ("\ufeff" + TWO).getBytes(UTF_16LE);
      case "nul" -> TWO.replace("a comment", "\0").getBytes(ISO_8859_1);
      case "255" -> TWO.replace("a comment", "\u00ff").getBytes(ISO_8859_1);
      case "latin1" -> TWO.replace("a comment", "\u00e9").getBytes(ISO_8859_1);
      case "literal" -> TWO.replace("2", "'\u00e9'").getBytes(ISO_8859_1);
      case "cr" -> TWO.replace("\n", "\r").getBytes(ISO_8859_1);
      default -> TWO.replace("\n", "\r\n").getBytes(ISO_8859_1);
    };
  }

  private Workspace kernels(String builder) {
    Workspace space = new Workspace(folder.resolve("p")).cuda("13.2");
    space.kernelFormat = builder.equals("flat") ? KernelFormat.SOURCE : KernelFormat.PTX;
    if (builder.equals("nvrtc")) {
      space.kernelCompiler = Target.KernelCompiler.NVRTC;
    }
    return space;
  }

  /** The text of what was compiled or flattened. */
  private static String built(Workspace space) {
    space.build();
    return Disk.files(space.root.resolve("target")).stream()
        .filter(file -> Disk.portable(file).matches(".*(\\.ptx|/sources/.*)"))
        .map(Disk::read)
        .collect(Collectors.joining());
  }

  @ParameterizedTest
  @CsvSource({
    "nvrtc, k.cu, utf16, k.cu:[1] has a byte 0 or 255",
    "nvrtc, k.cu, utf16le, Save it as UTF-8",
    "nvrtc, k.cu, nul, k.cu:[2] has a byte 0 or 255",
    "nvrtc, k.cu, 255, k.cu:[2] has a byte 0 or 255",
    "nvrtc, k.cu, cr, k.cu:[1] ends a line with CR alone",
    "nvrtc, k.h, cr, k.h:[1] ends a line with CR alone",
    "nvrtc, k.h, utf16, k.h:[1] has a byte 0 or 255",
    "nvrtc, k.h, 255,",
    "nvrtc, k.cu, latin1,",
    "nvrtc, k.cu, crlf,",
    "nvcc, k.cu, utf16, failed",
    "nvcc, k.cu, nul,",
    "nvcc, k.cu, cr,",
    "flat, k.h, utf16, Save it as UTF-8",
    "flat, k.cu, literal, k.cu:[3] has bytes outside a comment",
    "flat, k.cu, latin1,",
    "flat, k.h, cr,"
  })
  void everyKernelIsBuiltOrTheFileIsRefused(
      String builder, String file, String form, String refusal) {
    Workspace space = kernels(builder);
    space.write("src/main/kernels/k.cu", "#include \"k.h\"\n");
    Disk.write(space.root.resolve("src/main/kernels/" + file), saved(form));
    if (refusal == null) {
      assertThat(built(space)).contains("first(", "second(");
    } else {
      assertThat(space.refusal()).contains(refusal);
      assertThat(space.refusal()).as("the next build").contains(refusal);
    }
  }

  @Test
  void aTestProgramSavedAsUtf16IsNotPassedOver() {
    Workspace space = Workspace.withLibrary(folder.resolve("p"), "0");
    Disk.write(
        space.root.resolve("src/test/cuda/t.cpp"), "int main() { return 1; }".getBytes(UTF_16));
    assertThatThrownBy(() -> new TestGoal(space.context(), space.project()).run(false))
        .hasMessageContainingAll("t.cpp", "Save it as UTF-8");
  }

  @ParameterizedTest
  @CsvSource({"nvrtc, k.CU", "nvcc, k.CU", "flat, k.Cu", "flat, k.CL"})
  void aKernelsExtensionMayBeInUpperCase(String builder, String file) {
    Workspace space = kernels(builder);
    space.write("src/main/kernels/" + file, TWO);
    assertThat(built(space)).contains("first(", "second(");
  }

  @Test
  void twoKernelsThatDifferOnlyInThatAreRefused() {
    Workspace space = kernels("nvcc");
    space.write("src/main/kernels/k.cu", TWO);
    space.write("src/main/kernels/k.CU", TWO);
    assertThat(space.refusal()).contains("k.CU and", "same name");
  }

  @Test
  void aLibrarysExtensionsMayBeInUpperCase() {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .cuda("12.9")
            .returning("int a(), b(), c();", "a() + b() + c()")
            .source("a.CU", Workspace.KERNEL + "int a() { return 100; }")
            .source("b.CPP", "int b() { return 20; }")
            .source("c.C", "int c() { return 3; }");
    space.build();
    assertThat(space.runJava("-Dcuda.variant=cuda12", "Lib")).isEqualTo("cuda12 123");
  }
}
