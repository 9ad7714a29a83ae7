package io.github.cudamaven.core.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.audit.Finding;
import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.goal.PackedJar;
import io.github.cudamaven.core.release.Report;
import io.github.cudamaven.loader.format.NativeFile;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The CPU variant for macOS, cross-linked with clang and lld. Nothing here can load it. */
class MacTest {
  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    Installed.program("clang++");
    Installed.program("ld.lld");
    space =
        Workspace.withLibrary(folder.resolve("my project"), "0")
            .returning("int id();", "id()")
            .source("core/core.cpp", "int id() { return 1; }");
    space.platforms = "macos-aarch64,darwin-amd64";
  }

  private void assertBuildsBoth() {
    space.build();
    assertThat(space.logText()).doesNotContain("WARN");
    assertThat(space.results)
        .extracting(jar -> jar.manifest().classifier())
        .containsExactly("macos-aarch64-cpu", "macos-x86_64-cpu");
    for (PackedJar jar : space.results) {
      Report report = space.inspect(jar.jar());
      assertThat(report.findings()).isEmpty();
      assertThat(report.binaries())
          .extracting(Report.Entry::name)
          .containsExactly("libcore.dylib", "libx.dylib");
      assertThat(report.binaries().get(1).jniExports()).isOne();
      assertThat(report.binaries().get(1).needs())
          .contains("@loader_path/libcore.dylib", "/usr/lib/libSystem.B.dylib");
      assertThat(jar.manifest().loadOrder(jar.manifest().find(NativeFile.Kind.LIBRARY, "x").get(0)))
          .extracting(NativeFile::name)
          .containsExactly("core", "x");
    }
  }

  @Test
  void directly() {
    space.library("core", space.root.resolve("src/main/cuda/core")).links.add("core");
    space.library("x", space.root.resolve("src/main/cuda/jni.cpp"));
    assertBuildsBoth();
    space.build();
    assertThat(space.commands).isEmpty();
  }

  @Test
  void throughCmake() {
    space.withCmake("add_library(core SHARED core/core.cpp)\ntarget_link_libraries(x core)");
    assertBuildsBoth();
  }

  @Test
  void aMisspeltExportAndAWrongLabelAreCaught() {
    Path renamed =
        Disk.write(folder.resolve("a-1.0-macos-x86_64-cpu.jar"), Disk.bytes(space.build()));
    assertThat(space.inspect(renamed).findings()).extracting(Finding::rule).contains(Rule.PLATFORM);
    assertThat(space.source("jni.cpp", "extern \"C\" int Java_Lib_valu() { return 1; }").refusal())
        .contains("jni-missing");
  }

  @Test
  void aListOfVersionsGivesAMacItsCpuVariantAlone() {
    space.source("k.cu", Workspace.KERNEL).cuda("12.9").platforms = "linux-x86_64,macos-aarch64";
    assertThat(space.refusal())
        .contains("There is no CUDA for macos-aarch64", "-Dcuda.version=none");
    space.versions = "12.9,none";
    space.build();
    assertThat(space.results)
        .extracting(jar -> jar.manifest().classifier())
        .containsExactly("linux-x86_64-cuda12", "linux-x86_64-cpu", "macos-aarch64-cpu");
  }

  /** Sets SDKROOT to a copy of what a build with no SDK has linked against. */
  private void installSdk() {
    Path sdk = folder.resolve("MacOSX.sdk");
    Path generated = space.project().workFolder().resolve("macos-aarch64-cpu/no-sdk");
    Disk.files(generated)
        .forEach(file -> Disk.write(sdk.resolve(generated.relativize(file)), Disk.bytes(file)));
    Disk.write(sdk.resolve("usr/include/math.h"), "inline double cos(double) { return 1; }");
    space.environment.put("SDKROOT", sdk.toString());
  }

  @Test
  void theStandardLibraryNeedsAnSdk() {
    space.returning("#include <math.h>", "cos(0.5)");
    assertThat(space.refusal()).contains("SDKROOT");
    installSdk();
    assertThat(space.build()).exists();
  }

  @Test
  void onAMacAutoGoesOnWhenAFunctionExistsOnlyInCuda() {
    space.platforms = "macos-aarch64";
    space.build();
    installSdk();
    space.system = "Mac OS X-aarch64";
    space.versions = "auto";
    space.returning("int onGpu();", "onGpu()").source("k.cu", "int onGpu() { return 1; }");
    assertThat(space.build()).isNull();
    assertThat(space.logText()).contains("does not build without CUDA");
  }

  @Test
  void onAMacAutoBuildsWhatItCanAndIsNotDeployed() {
    space.system = "Mac OS X-aarch64";
    space.platforms = "";
    space.versions = "auto,none";
    assertThat(space.build()).hasFileName("a-1.0-macos-aarch64-cpu.jar");
    assertThat(space.returning("#include <vector>", "1").build()).isNull();
    space.deploying = true;
    assertThat(space.refusal()).contains("nothing is deployed");
  }
}
