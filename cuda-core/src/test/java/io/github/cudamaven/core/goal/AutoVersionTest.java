package io.github.cudamaven.core.goal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.loader.format.Layout;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** cudaVersion auto builds what the machine can, and only a whole build can be released. */
class AutoVersionTest {
  @TempDir static Path shared;
  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void createProject() {
    space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning(
                "int value();\n#ifndef HAVE_CUDA\nint value() { return 1; }\n#endif", "value()")
            .source("k.cu", Workspace.KERNEL + "int value() { return 2; }");
    space.versions = "auto";
    space.cache = shared;
  }

  private List<String> built() {
    space.build();
    return space.results.stream().map(jar -> jar.manifest().variant().flavor()).toList();
  }

  private void assertCannotBeDeployed() {
    assertThat(space.logText()).contains("WARN", "cannot be deployed");
    space.deploying = true;
    assertThat(space.refusal()).contains("nothing is deployed", "is left out");
    space.deploying = false;
  }

  @Test
  void withAToolkitItBuildsForCuda() {
    space.toolkits.add(Installed.toolkit("12.9").toString());
    space.deploying = true;
    assertThat(built()).containsExactly("cuda12");
    space.versions = "AUTO, none";
    assertThat(built()).containsExactly("cuda12", "cpu");
    assertThat(space.logText()).doesNotContain("WARN");
    assertThat(space.results.get(1).manifest().isFallback()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "auto,none"})
  void withoutOneItBuildsTheCpuVariant(String versions) {
    space.versions = versions;
    assertThat(built()).containsExactly("cpu");
    assertThat(space.runJava("Lib")).isEqualTo("cpu 1");
    assertThat(space.results.get(0).manifest().isFallback()).isTrue();
    assertCannotBeDeployed();
    space.versions = "none";
    space.build();
    assertThat(space.results.get(0).manifest().isFallback()).isFalse();
  }

  @Test
  void aToolkitThatLacksALinkedLibraryIsNotUsable() {
    space.toolkits.add(Installed.toolkit("12.9").toString());
    space.links.add("cublas");
    assertThat(built()).containsExactly("cpu");
    assertThat(space.logText()).contains("libcublas-dev");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "int value();",
        "#include <cuda_runtime.h>\nint value();",
        "#include <device_launch_parameters.h>\nint value();"
      })
  void aProjectWithNoCpuCodeGetsOnlyItsMainJar(String declarations) {
    space.returning(declarations, "value()");
    assertThat(built()).isEmpty();
    assertCannotBeDeployed();
    assertThat(space.report()).contains("not loaded");
    space.versions = "auto,none";
    assertThat(space.refusal()).containsAnyOf("unresolved-symbol", "#ifdef HAVE_CUDA");
  }

  @Test
  void soDoesACmakeProjectThatNeedsCuda() {
    space.withCmake("enable_language(CUDA)");
    assertThat(built()).isEmpty();
  }

  @Test
  void aMistakeInTheCodeOrAnOptionStillFails() {
    space.returning("int value() { return oops; }", "value()");
    assertThat(space.refusal()).contains("oops");
    space.versions = "auto,12.4";
    assertThat(space.refusal()).contains("No CUDA 12.4 toolkit");
  }

  @Test
  void withNoCompilerThereIsOnlyTheMainJar() {
    space.environment.put("PATH", folder.toString());
    space.versions = "auto,none";
    assertThat(built()).isEmpty();
    assertCannotBeDeployed();
  }

  @Test
  void onASystemThatCannotBuildThereIsOnlyTheMainJar() {
    space.system = "FreeBSD-amd64";
    space.versions = "any";
    assertThat(space.refusal()).contains("-Dcuda.version=auto");
    space.versions = "auto,none";
    assertThat(built()).isEmpty();
    assertThat(space.project().classes().resolve(space.project().jarFolder() + Layout.DESCRIPTOR))
        .exists();
    assertCannotBeDeployed();
  }
}
