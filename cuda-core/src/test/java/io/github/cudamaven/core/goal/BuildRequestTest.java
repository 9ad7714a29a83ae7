package io.github.cudamaven.core.goal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Defaults and validation, from plain values and with no Maven. */
class BuildRequestTest {
  @TempDir Path folder;
  private Workspace space;
  private final Configuration configuration = new Configuration();

  @BeforeEach
  void create() {
    space = new Workspace(folder.resolve("p")).source("a.cpp", "");
  }

  private BuildRequest read(Project.Scope scope) {
    return BuildRequest.from(configuration, space.project().in(scope), space.machine().host());
  }

  @Test
  void withNoOptionsOneLibraryIsNamedAfterTheModule() {
    BuildRequest request = read(Project.Scope.MAIN);
    assertThat(request.sources().libraries()).extracting(Library::name).containsExactly("a");
    assertThat(request.sources().kernelFormat()).isEqualTo(KernelFormat.FATBIN);
    assertThat(request.variants().versions()).containsExactly(VersionRequest.ANY);
    assertThat(request.options())
        .isEqualTo(
            new Target.Options(
                Target.BuildType.RELEASE,
                Target.CudaRuntime.STATIC,
                null,
                List.of(),
                new Naming("{platform}-{variant}", "{prefix}{name}.{extension}", null, null),
                Target.JarLayout.SEPARATE,
                Target.KernelCompiler.NVCC,
                false));
  }

  @Test
  void aLibraryAddsToTheModulesFlags() {
    space.source("core/b.cpp", "");
    Configuration core =
        new Configuration()
            .set(Option.NAME, " core ")
            .set(Option.DEFINES, Map.of("B", ""))
            .set(Option.LINKS, "z m");
    configuration
        .set(Option.DEFINES, Map.of("A", "2"))
        .set(Option.LINKS, "my libs/v.a")
        .set(Option.UNITY, true)
        .set(Option.LIBRARIES, List.of(core));
    Library library = read(Project.Scope.MAIN).sources().libraries().get(0);
    assertThat(library.sources()).containsExactly(space.root.resolve("src/main/cuda/core"));
    assertThat(library.flags().defines()).isEqualTo(Map.of("A", "2", "B", "1"));
    assertThat(library.flags().links()).containsExactly("z", "m", "my libs/v.a");
    assertThat(library.modes()).containsExactly(Library.Mode.UNITY);
  }

  @Test
  void aTestLibrarySeesTheMainHeaders() {
    space.write("src/test/cuda/t.cpp", "");
    Library library = read(Project.Scope.TEST).sources().libraries().get(0);
    assertThat(library.name()).isEqualTo("a-test");
    assertThat(library.flags().includeFolders())
        .contains(space.root.resolve("src/main/cuda"), space.project().jniHeaders());
  }

  @ParameterizedTest
  @CsvSource({
    "BUILD_TYPE,fast,<buildType> (-Dcuda.buildType) cannot be 'fast'",
    "CUDA_RUNTIME,dll,<cudaRuntime> (-Dcuda.runtime) cannot be 'dll'",
    "LAUNCHER,nowhere,<launcher> (-Dcuda.launcher) cannot be 'nowhere'",
    "LIBRARY_NAME,a/b,<libraryName> (-Dcuda.libraryName) cannot be 'a/b'",
    "MAX_GLIBC,old,<maxGlibc> (-Dcuda.maxGlibc) cannot be 'old'",
    "EXPORTS,a::b,<exports> cannot be 'a::b'",
    "SOURCE_DIRECTORY,nowhere,There are no native sources"
  })
  void aBadValueIsRefusedByTheNameOfItsOption(Option option, String value, String message) {
    configuration.set(option, value);
    assertThatThrownBy(() -> read(Project.Scope.MAIN)).hasMessageContaining(message);
  }

  @Test
  void noClassSpellsAnOptionAsMavenDoes() {
    String elements = Arrays.stream(Option.values()).map(Option::identifier).collect(joining("|"));
    Pattern spelling = Pattern.compile("(?m)^[^*/\n]*\".*(-Dcuda\\.|mvn |<(" + elements + ")>)");
    assertThat(Disk.files(Path.of("src/main/java")))
        .filteredOn(file -> spelling.matcher(Disk.read(file)).find())
        .extracting(Disk::name)
        .isEmpty();
  }
}
