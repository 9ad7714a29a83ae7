package io.github.cudamaven.core.goal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Programs;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.loader.format.NativeFile;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A build writes what the loader goes by. The loader's own tests show what it does with that. */
class LoadableJarsTest {
  @TempDir Path folder;

  /** x returns what core does. */
  static Workspace withCore(Path root, String core) {
    Workspace space = Workspace.withLibrary(root, "0").returning("extern \"C\" int id();", "id()");
    space.library("core", space.write("core/core.cpp", core));
    space.links.add("core");
    return space.library("x", space.root.resolve("src/main/cuda"));
  }

  private static List<NativeFile> built(Workspace space) {
    space.build();
    return space.results.get(0).manifest().files();
  }

  @Test
  void aLibraryThatOnlyItsModuleNeedsMayBeRenamedButNotInAPublishedLayout() {
    Workspace space = withCore(folder.resolve("p"), "extern \"C\" int id() { return 1; }");
    assertThat(built(space)).extracting(NativeFile::isInternal).containsExactly(true, false);

    space.naming = new Naming("{platform}", "{prefix}{name}.{extension}", "lib/{file}", null);
    assertThat(built(space)).noneMatch(NativeFile::isInternal);
    assertThat(NativesJar.read(space.results.get(0).jar(), "").binaries())
        .extracting(binary -> binary.name() + " " + binary.tables().soname())
        .containsExactly("lib/libcore.so libcore.so", "lib/libx.so libx.so");
  }

  @Test
  void twoVersionsOfACmakeProjectsVersionedLibraryStayApart() {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning("int id();", "id()")
            .java("SideBySide", Programs.SIDE_BY_SIDE)
            .withCmake(
                "add_library(core SHARED core/core.cpp)\n"
                    + "set_target_properties(core PROPERTIES VERSION 1.2 SOVERSION 1)\n"
                    + "target_link_libraries(x core)");
    space.source("core/core.cpp", "int id() { return 1; }").build();
    space.exec("cp", "-r", space.root, folder.resolve("first"));
    String first = space.classPath().replace(space.root + "/", folder + "/first/");
    space.source("core/core.cpp", "int id() { return 2; }").build();
    assertThat(space.runJava("SideBySide", first, space.classPath(), first).lines())
        .containsExactly("cpu 1", "cpu 2", "cpu 1");
  }

  @Test
  void aProvidedLibraryIsRecordedAndTheJarIsAModule() {
    Workspace space = Workspace.withLibrary(folder.resolve("p"), "0");
    space.provided.add("core");
    Path jar = space.build();
    assertThat(space.results.get(0).manifest().providedLibraries()).containsExactly("core");
    assertThat(ModuleFinder.of(jar).findAll())
        .singleElement()
        .matches(module -> !module.descriptor().isAutomatic());
  }

  @Test
  void aBundledLibraryMayUseAnyThatIsLinkedBesideItAndNoOther() {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning("extern \"C\" int value(), two();", "value() + two()");
    Map.of(
            "science",
            "extern int dot; int value() { return dot; }",
            "blas",
            "int dot = 40; int two() { return 2; }")
        .forEach(
            (name, source) -> {
              String library = "./lib" + name + ".so";
              space.exec(
                  "gcc", "-shared", "-fPIC", "-o", library, space.write(name + ".c", source));
              space.links.add(library);
              space.bundled.add(library);
            });
    assertThat(space.buildAndRun()).isEqualTo("cpu 42");

    space.returning("extern \"C\" int value();", "value()").links.remove("./libblas.so");
    assertThat(space.refusal()).contains("libscience.so uses dot");
  }

  @Test
  void theJdksOwnLibraryIsLinkedByItsName() {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning(
                "#include <jni.h>\njsize count;", "(JNI_GetCreatedJavaVMs(0, 0, &count), count)");
    space.links.add("jvm");
    assertThat(space.buildAndRun()).isEqualTo("cpu 1");
  }

  @Test
  void theCurandOfTheBuildIsRecordedAndTheModulesTestsGetIt() {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning(
                "extern \"C\" int curandGetVersion(int*); int v;", "(curandGetVersion(&v), v)")
            .cuda("12.4");
    space.links.add("curand");
    NativeFile library = built(space).get(0);
    assertThat(library.linked()).containsExactly("libcurand.so.10");
    assertThat(library.linkedVersion("libcurand.so.10")).hasToString("10.3.5");
    assertThat(library.linkedSymbols("libcurand.so.10")).containsExactly("curandGetVersion");

    space.environment.put("CUDA_PATH", Installed.toolkit("12.9").toString());
    space.moreClassPath.add(space.project().folders().testClasses());
    assertThat(space.runJava("Lib")).isEqualTo("cuda12 10305");
  }

  /** A small library stands in for cuDNN, with its name and its version function. */
  @Test
  void soIsTheVersionOfALibraryThatNvidiaShipsApart() {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning("extern \"C\" long cudnnGetVersion();", "cudnnGetVersion()");
    Path cudnn = folder.resolve("libcudnn.so.9");
    Path source = Disk.write(folder.resolve("c.c"), "long cudnnGetVersion() { return 91000; }");
    space.exec("gcc", "-O2", "-shared", "-Wl,-soname,libcudnn.so.9", "-o", cudnn, source);
    space.links.add(cudnn.toString());
    assertThat(built(space).get(0).linkedVersion("libcudnn.so.9")).hasToString("9.10.0");
  }

  @Test
  void aBundledNvrtcBringsTheLibraryThatItOpensLater() {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning(
                "#include <nvrtc.h>\n"
                    + "int compile() { nvrtcProgram p; nvrtcCreateProgram(&p, \"__global__ void k()"
                    + " {}\", \"k\", 0, 0, 0); return nvrtcCompileProgram(p, 0, 0); }",
                "compile() + 7")
            .cuda("12.4");
    space.links.add("nvrtc");
    space.bundled.add("nvrtc");
    space.build();
    assertThat(space.logText()).doesNotContain("WARN");
    assertThat(space.report()).contains("value=7", "libnvrtc-builtins.so.12.4");
  }
}
