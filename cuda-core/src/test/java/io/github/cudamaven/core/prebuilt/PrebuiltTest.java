package io.github.cudamaven.core.prebuilt;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Jars;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.audit.Finding;
import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.loader.format.NativeFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Libraries that were built elsewhere, with no sources and no toolkit in the module. */
class PrebuiltTest {
  private static final String JNI = "int Java_Lib_value(void) { return %s; }";

  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    space = Workspace.withLibrary(folder.resolve("p"), "0").set(Option.PREBUILT_DIRECTORY, "built");
    Disk.delete(space.root.resolve("src/main/cuda"));
    space.versions = "";
  }

  private Path library(String path, String compiler, String source, Object... more) {
    Path file = space.root.resolve("built").resolve(path).normalize();
    Disk.folder(file.getParent());
    Path text =
        Disk.write(folder.resolve(compiler.endsWith("nvcc") ? "source.cu" : "source.c"), source);
    space.exec(
        Stream.concat(
                Stream.of(
                    compiler,
                    "-shared",
                    compiler.endsWith("nvcc") ? "-Xcompiler=-fPIC" : "-fPIC",
                    "-o",
                    file,
                    text),
                Arrays.stream(more))
            .toArray());
    return file;
  }

  @Test
  void aPluginStaysInItsFolderBelowTheLibrary() {
    library("lib/plugins/libbackend.so", "gcc", "int answer(void) { return 42; }");
    String call = "((int (*)(void)) dlsym(dlopen(\"libbackend.so\", RTLD_NOW), \"answer\"))()";
    library(
        "lib/libx.so",
        "gcc",
        "#include <dlfcn.h>\n" + JNI.formatted(call),
        "-Wl,-rpath,$ORIGIN/plugins");
    assertThat(space.buildAndRun()).isEqualTo("cpu 42");
  }

  private Path cuda(String path, String version) {
    return library(
        path,
        Installed.toolkit(version).resolve("bin/nvcc").toString(),
        Workspace.KERNEL + "extern \"C\" int id() { return CUDART_VERSION; }",
        "-arch=sm_80",
        "--no-device-link",
        "-Xlinker=-soname=libcore.so.1");
  }

  /** A library with one function stands in for each system's C library. */
  private void needing(String path, String... libc) {
    List<Object> flags = new ArrayList<>(List.of("-nostdlib", "-Wl,--no-as-needed"));
    for (String name : libc) {
      flags.add(
          library(
              "../libc/" + name,
              "gcc",
              "int rand(void) { return 4; }",
              "-nostdlib",
              "-Wl,-soname," + name));
    }
    library(path, "gcc", "int rand(void);" + JNI.formatted("rand()"), flags.toArray());
  }

  private List<String> classifiers() {
    space.build();
    return space.results.stream().map(jar -> jar.manifest().classifier()).toList();
  }

  @Test
  void theBytesAndNotTheFoldersDecideThePlatform() {
    library("a/libx.so", "gcc", "int rand(void);" + JNI.formatted("rand() ? 7 : 7"));
    library(
        "b/c/libx.so", Installed.program("aarch64-linux-gnu-gcc").toString(), JNI.formatted("1"));
    library(
        "linux/x.dll", Installed.program("x86_64-w64-mingw32-gcc").toString(), JNI.formatted("1"));
    needing("d/libx.so", "libc.musl-x86_64.so.1");
    library("d/libplain.so", "gcc", "int plain;", "-nostdlib");
    needing("e/libx.so", "libc.so", "libdl.so");
    needing("f/libx.so", "libc.so.7");
    assertThat(classifiers())
        .containsExactly(
            "android-x86_64-cpu",
            "freebsd-x86_64-cpu",
            "linux-aarch64-cpu",
            "linux-musl-x86_64-cpu",
            "linux-x86_64-cpu",
            "windows-x86_64-cpu");
    assertThat(space.logText()).doesNotContain("WARN");
    assertThat(space.commands).isEmpty();
    assertThat(space.results.get(3).manifest().files())
        .extracting(NativeFile::name)
        .containsExactly("plain", "x");
    assertThat(space.runJava("Lib")).isEqualTo("cpu 7");
    assertThat(Disk.read(space.assemble(space.packageAll()).index()))
        .contains("linux-musl-x86_64-cpu");
    Path mislabelled =
        Disk.write(
            folder.resolve("a-1.0-linux-x86_64.jar"), Disk.bytes(space.results.get(3).jar()));
    assertThat(space.inspect(mislabelled).findings())
        .extracting(Finding::rule)
        .contains(Rule.PLATFORM);
  }

  @Test
  void aLibraryWithoutCudaJoinsTheOneThatItNeeds() {
    for (String version : List.of("12.9", "13.2")) {
      Path core = cuda(version + "/lib/libcore.so.1.2", version);
      Workspace.link(core.resolveSibling("libcore.so"), core.getFileName());
      library(version + "/jni/libx.so", "gcc", "int id(void);" + JNI.formatted("id()"), core);
    }
    library("cpu/libx.so", "gcc", JNI.formatted("1"));
    assertThat(classifiers())
        .containsExactly("linux-x86_64-cpu", "linux-x86_64-cuda12", "linux-x86_64-cuda13");
    assertThat(space.onGpu("8.0, 575.57").runJava("Lib")).isEqualTo("cuda12 12090");
    assertThat(space.onGpu("7.5, 575.57").report())
        .contains("value=1", "none of which runs on the sm_75 GPU");
    assertThat(space.assemble(space.packageAll()).index()).content().contains("12.9", "13.2");
    space.set(Option.PATH_TEMPLATE, "{jvmArch}/{jvmOs}/{directory}/{file}").build();
    assertThat(Jars.entries(space.results.get(1).jar()))
        .contains("amd64/Linux/12.9/jni/libx.so", "amd64/Linux/12.9/lib/libcore.so");
    space.versions = "13";
    assertThat(space.refusal()).contains("shows CUDA 12.9", "asks for 13");
  }

  @Test
  void theyPassTheSameRules() {
    assertThat(space.refusal()).contains("is not a folder");
    library(
        "libx.so",
        "gcc",
        "int rand(void), gone(void); int Java_Lib_valu(void) { return rand() + gone(); }",
        "-Wl,-rpath,/home/ci/build");
    assertThat(space.refusal())
        .contains("jni-missing", "build-path", "unresolved-symbol: libx.so uses gone");
    library("libx.so", "gcc", JNI.formatted("1"));
    library("old/libx.so", "gcc", JNI.formatted("2"));
    assertThat(space.refusal()).contains("different libraries of one name");
    Disk.delete(space.root.resolve("built/old"));
    Path other = cuda("libother.so", "12.4");
    cuda("libcore.so", "12.9");
    assertThat(space.refusal()).contains("cuda-version", "libother.so");
    Disk.write(other, "half a download");
    assertThat(space.refusal()).contains("Cannot read " + other);
  }

  @Test
  void oneThatUsesOnlyTheDriverNeedsItsMajorNamed() {
    needing("libx.so", "libcuda.so.1");
    assertThat(space.refusal()).contains("does not show which version", "<cudaVersion>");
    space.versions = "12";
    assertThat(classifiers()).containsExactly("linux-x86_64-cuda12");
  }

  @Test
  void theyAddAPlatformToAModuleWithSources() {
    space.returning("", "3").versions = "none";
    needing("libx.so", "libc.musl-x86_64.so.1");
    assertThat(classifiers()).containsExactly("linux-x86_64-cpu", "linux-musl-x86_64-cpu");
    assertThat(space.assemble(space.packageAll()).index()).exists();
    library("libx.so", "gcc", JNI.formatted("1"));
    assertThat(space.refusal()).contains("Two jars would have the classifier linux-x86_64-cpu");
  }

  @Test
  void pluginsCopiesAndBundledLibrariesStayWithTheirProduct() {
    Path log = library("../vendor/liblog.so", "gcc", "int logged;", "-Wl,-soname,liblog.so");
    library(
        "lib/libx.so",
        "gcc",
        "int id(void), rand(void); extern int logged;" + JNI.formatted("id() + logged * rand()"),
        cuda("lib/libcore.so", "12.9"),
        log);
    library("lib/plugins/libplugin.so", "gcc", "int plugin;");
    Disk.write(
        space.root.resolve("built/amd64/libcore.so"),
        Disk.bytes(space.root.resolve("built/lib/libcore.so")));
    space
        .set(Option.PATH_TEMPLATE, "{directory}/{file}")
        .set(Option.BUNDLED_LIBRARIES, "vendor/liblog.so");
    assertThat(classifiers()).containsExactly("linux-x86_64-cuda12");
    assertThat(Jars.entries(space.results.get(0).jar()))
        .contains("amd64/libcore.so", "lib/libcore.so", "lib/plugins/libplugin.so", "liblog.so");
    assertThat(space.runJava("Lib")).isEqualTo("cuda12 12090");
  }
}
