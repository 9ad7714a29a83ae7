package io.github.cudamaven.core.goal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Jars;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.loader.format.NativeFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What NVIDIA's libraries open as they run is shipped with them, or found wherever they are. */
class OpenedLibrariesTest {
  // With no GPU, cuFFT never gets as far as opening them. So this asks what its dlopen would find.
  private static final String FINDS =
      """
      #include <dlfcn.h>
      #include <link.h>
      #include <string>
      #include <unistd.h>
      #include <vector>
      int finds(const char* user, std::string name) {
        void* library = dlopen(user, RTLD_LAZY | RTLD_NOLOAD);
        Dl_serinfo size;
        dlinfo(library, RTLD_DI_SERINFOSIZE, &size);
        std::vector<char> buffer(size.dls_size);
        Dl_serinfo* search = (Dl_serinfo*) buffer.data();
        *search = size;
        dlinfo(library, RTLD_DI_SERINFO, search);
        for (unsigned i = 0; i < search->dls_cnt; i++) {
          if (!access((search->dls_serpath[i].dls_name + ("/" + name)).c_str(), R_OK)) return 1;
        }
        return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != 0;
      }
      """;

  @TempDir Path folder;

  private Workspace using(String library, String declarations, String expression) {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0").returning(FINDS + declarations, expression);
    space.versions = "13.0";
    space.toolkits.add(Installed.slowTool("cudnn-13").toString());
    space.links.add(library);
    space.environment.put("XDG_CACHE_HOME", folder.toString());
    return space;
  }

  private Workspace usingCufft() {
    return using(
        "cufft",
        "#include <cufft.h>\nint version;",
        "!cufftGetVersion(&version) + finds(\"libcufft.so.12\", \"libnvJitLink.so.13\") * 10 +"
            + " finds(\"libcufft.so.12\", \"libnvrtc.so.13\") * 100");
  }

  /** Each check opens one of cuDNN's parts. */
  private Workspace usingCudnn() {
    return using(
        "cudnn",
        "#include <cudnn.h>\nconst char* graph = \"libcudnn_graph.so.9\";",
        "!(cudnnGraphVersionCheck() || cudnnOpsVersionCheck() || cudnnCnnVersionCheck() ||"
            + " cudnnAdvVersionCheck()) + finds(graph, \"libcudnn_engines_precompiled.so.9\") *"
            + " finds(graph, \"libcudnn_heuristic.so.9\") * 10 + finds(graph, \"libnvrtc.so.13\") *"
            + " finds(graph, \"libcublasLt.so.13\") * 100");
  }

  private static List<Path> installed(String pattern) {
    return Disk.children(Installed.slowTool("cudnn-13/lib"), name -> name.matches(pattern));
  }

  /** Each wheel has a folder of its own, as for CUDA 12, and real files under their short names. */
  private Path wheels() {
    Map.of(
            "cufft",
            "libcufft\\.so\\.12",
            "nvjitlink",
            "libnvJitLink\\.so\\.13",
            "cuda_nvrtc",
            "libnvrtc(-builtins)?\\.so\\.13(\\.0)?",
            "cudnn",
            "libcudnn\\w*\\.so\\.9",
            "cublas",
            "libcublasLt\\.so\\.13")
        .forEach(
            (wheel, pattern) -> {
              Path lib =
                  Disk.folder(
                      folder.resolve("venv/lib/python3.12/site-packages/nvidia/" + wheel + "/lib"));
              installed(pattern)
                  .forEach(
                      file ->
                          Disk.unchecked(() -> Files.copy(file, lib.resolve(file.getFileName()))));
            });
    return folder.resolve("venv");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"cufft", "cudnn"})
  void theRealLibraryFindsThemInAJarAToolkitAndWheels(String library) {
    Workspace space = library.equals("cufft") ? usingCufft() : usingCudnn();
    space.build();
    assertThat(space.report()).contains("not loaded");

    Path jar = folder.resolve("redist.jar");
    space.moreClassPath.add(
        library.equals("cufft")
            ? Installed.slowTool("redist/cuda-redist-linux-x86_64.jar")
            : Jars.redist(
                jar,
                "linux-x86_64",
                "13.0-9.20-1.5.13",
                installed(
                        "lib(cudnn\\w*\\.so\\.9|(cublasLt|nvrtc)\\.so\\.13|nvrtc-builtins\\.so\\.13\\.0)")
                    .toArray(Path[]::new)));
    assertThat(space.report()).contains("value=111", "mapped " + folder.resolve("extracted"));
    space.moreClassPath.clear();

    space.environment.put("VIRTUAL_ENV", wheels().toString());
    assertThat(space.report()).contains("value=111", "mapped " + folder.resolve("venv"));
    space.environment.remove("VIRTUAL_ENV");

    Workspace.link(
        folder.resolve("cuda-maven-plugin/provisioned/cuda-13.0-1"),
        Installed.slowTool("cudnn-13"));
    assertThat(space.report()).contains("value=111");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"cufft", "cudnn"})
  void andWhenItIsBundled(String library) {
    Workspace space = library.equals("cufft") ? usingCufft() : usingCudnn();
    space.bundled.add(library);
    space.provided.add("z");
    space.build();
    assertThat(space.logText()).doesNotContain("WARN");
    assertThat(space.report()).contains("value=111");
  }

  /** Small libraries stand in for TensorRT, and for a cuDNN with parts that today's lacks. */
  @ParameterizedTest
  @CsvSource({
    "libcudnn.so.9,libcudnn_ext.so.9,libcudnn_jni.so,true",
    "libcudnn.so.9,libcudnn_later.so.9,libcudnn_static.so.9,true",
    "libnvinfer.so.10,libnvinfer_builder_resource_sm90.so.10.15.1,libnvinfer_builder_resource_win_sm90.so.10.15.1,false"
  })
  void aBundledLibraryBringsItsPartsAndNothingElse(
      String name, String part, String other, boolean loadedAhead) {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning(
                FINDS + "extern \"C\" int f();",
                "f() + finds(\"%s\", \"%s\")".formatted(name, part));
    Path source = Disk.write(folder.resolve("c.c"), "int f() { return 10; }");
    for (String each : List.of(name, part, other)) {
      space.exec(
          "gcc",
          "-shared",
          "-Wl,-rpath,$ORIGIN,-soname," + each,
          "-o",
          folder.resolve(each),
          source);
    }
    space.links.add(folder.resolve(name).toString());
    space.bundled.add(name);
    space.build();
    assertThat(space.results.get(0).manifest().files())
        .extracting(NativeFile::fileName)
        .containsExactly("libx.so", name, part);
    String report = space.report();
    assertThat(report).contains("value=11");
    assertThat(report.contains(part)).as(report).isEqualTo(loadedAhead);
  }
}
