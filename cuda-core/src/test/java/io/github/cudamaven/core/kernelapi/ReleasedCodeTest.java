package io.github.cudamaven.core.kernelapi;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.goal.BindingsGoal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Code that an earlier release generated works with today's libraries, and a program that was
 * written for it works with today's generated code.
 */
class ReleasedCodeTest {
  private static final Path RELEASED = Path.of("src/test/resources/released/aed37e4/generated");
  private static final String PROGRAM =
      """
      System.load(new java.io.File("libshapes.so").getAbsolutePath());
      var arena = java.lang.foreign.Arena.ofAuto();
      var shape = Shapes.shape.allocate(arena);
      Shapes.extent.width(Shapes.shape.size(shape), Shapes.SHAPES_VERSION);
      Shapes.extent.height(Shapes.shape.size(shape), Shapes.SHAPE_DISC);
      Shapes.shape.code(shape, 100);
      var grown = Shapes.shapes_grow(arena, Shapes.shape.size(shape), (byte) 200);
      System.out.println(Shapes.SHAPES_NAME + " " + Shapes.shapes_area(shape) + " " + Shapes.extent.height(grown));

      PaintKernels paint = new PaintKernels(gpu);
      paint.setPalette(new int[] {5, 6});
      paint.setCanvas(gpu.copyOf(new float[1]));
      var brush = new PaintKernels.Brush(PaintKernels.Mode.SOFT, new short[] {3, 4}, new KernelTypes.Point(1, 2));
      System.out.println(paint.getPalette()[1] + " " + gpu.copyOf(new PaintKernels.Brush[] {brush}).toArray()[0]);
      paint.dab(one, brush, true);
      paint.fill(one, (DeviceArray.OfInt) null, 7);
      """;
  private static final List<String> OUTPUT =
      List.of(
          "shapes 112 204",
          "6 Brush[SOFT, [3, 4], Point[x=1.0, y=2.0]]",
          "dab 02000000030004000000803f00000040 01",
          "_Z4fillIiEvPT_S0_ 0000000000000000 07000000");

  @TempDir Path folder;

  @Test
  void releasedCodeStillRunsAndTodaysHasEveryPublicMemberOfIt() {
    KernelProject project = new KernelProject(folder).main(PROGRAM);
    Workspace workspace = project.workspace;
    copy(RELEASED.resolve("project"), workspace.root);
    workspace.exec("gcc", "-shared", "-fPIC", "-o", "libshapes.so", "shapes.c");
    Workspace.link(folder.resolve("bin/castxml"), Installed.tool("tools/bin/castxml"));
    workspace.environment.put("PATH", folder.resolve("bin") + ":/usr/bin:/bin");
    workspace.set(Option.HEADER, "include/shapes.h");

    project.generate();
    Path generated = workspace.root.resolve("target/generated-sources/kernel-api/default");
    copy(new BindingsGoal(workspace.context(), workspace.project()).run("default"), generated);
    assertThat(project.runOnStandIn()).isEqualTo(OUTPUT);
    List<String> now = publicMembers(workspace);

    Disk.delete(generated);
    Disk.delete(workspace.project().classes().resolve("demo"));
    copy(RELEASED.resolve("demo"), generated.resolve("demo"));
    assertThat(project.runOnStandIn()).isEqualTo(OUTPUT);
    assertThat(now).containsAll(publicMembers(workspace));
  }

  private static void copy(Path from, Path to) {
    for (Path file : Disk.files(from)) {
      String name = from.relativize(file).toString().replace(".java.txt", ".java");
      Disk.write(to.resolve(name), Disk.bytes(file));
    }
  }

  /** Each line starts with its class. Names that end in a dollar are the generated code's own. */
  private static List<String> publicMembers(Workspace workspace) {
    List<Object> javap =
        new ArrayList<>(
            List.of(Installed.tool("jdk-25/lib/jvm/bin/javap"), "-public", "-constants"));
    Disk.files(workspace.project().classes().resolve("demo")).stream()
        .filter(file -> !Disk.name(file).endsWith("$.class"))
        .forEach(javap::add);
    List<String> members = new ArrayList<>();
    String type = "";
    for (String line : workspace.exec(javap.toArray()).lines().toList()) {
      if (line.endsWith("{")) {
        type = line;
      } else if (line.endsWith(";")) {
        members.add(type + line);
      }
    }
    assertThat(members).anyMatch(line -> line.contains("shapes_area("));
    return members;
  }
}
