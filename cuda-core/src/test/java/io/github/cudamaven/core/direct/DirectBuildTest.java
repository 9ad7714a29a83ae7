package io.github.cudamaven.core.direct;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Libraries built by real compilers, and loaded in a real JVM. */
class DirectBuildTest {
  @TempDir Path folder;

  private Workspace library(String expression) {
    return Workspace.withLibrary(folder.resolve("p"), expression);
  }

  private Workspace calling(String declarations, String expression) {
    return library("0")
        .source("jni.cpp", declarations + "\n" + Workspace.JNI.formatted(expression));
  }

  @Test
  void filesOfOneNameAreAllLinked() {
    Workspace space =
        calling("int a(), b(), c(), d(); extern \"C\" int e();", "a() + b() + c() + d() + e()")
            .cuda("13.0")
            .source("a/util.cu", "int a() { return 1; }")
            .source("b/util.cu", "int b() { return 10; }")
            .source("x.cu", "int c() { return 100; }")
            .source("x.cpp", "int d() { return 1000; }")
            .source("x.c", "int e(void) { int new = 10000; return new; }");
    space.compilerOptions.add("-std=c++17");
    assertThat(space.buildAndRun()).isEqualTo("cuda13 11111");
    assertThat(Disk.read(space.root.resolve("target/compile_commands.json")))
        .contains("\"file\":\"src/main/cuda/b/util.cu\"");
  }

  @Test
  void anErrorAppearsOnceWithFileAndLine() {
    Workspace space =
        library("1").cuda("12.9").source("k.cu", "__global__ void k() {\n  int unused;\n}\n");
    space.architectures = "75-real,80-real";
    Path jar = space.build();
    assertThat(space.logText()).containsOnlyOnce(space.root + "/src/main/cuda/k.cu:[2] warning");
    assertThat(space.source("k.cu", "__global__ void k() {\n  nope();\n}\n").refusal())
        .containsOnlyOnce(space.root + "/src/main/cuda/k.cu:[2] error: identifier \"nope\"");
    assertThat(jar).doesNotExist();
    space.versions = "none";
    assertThat(space.source("jni.cpp", "\nint x = nope;").refusal())
        .contains("jni.cpp:[2,9] error");
  }

  @Test
  void definesAndOptionsReachTheCodeUnchanged() {
    Workspace space =
        calling("int fromCuda();", "fromCuda() + sizeof(TEXT)")
            .cuda("12.4")
            .source(
                "k.cu",
                "#include <cstdio>\n"
                    + "int fromCuda() { int pair[] = {PAIR}; puts(TEXT); puts(OPTION);"
                    + " fflush(stdout); return pair[1] * 100; }");
    space.defines.putAll(Map.of("TEXT", "\"a, 'b' \\\"c\\\" $HOME `touch hit` é\"", "PAIR", "1,2"));
    space.compilerOptions.add("-DOPTION=\"$(touch hit), x\"");
    assertThat(space.buildAndRun().lines())
        .containsExactly("a, 'b' \"c\" $HOME `touch hit` é", "$(touch hit), x", "cuda12 232");
    space.nvccOptions.add("-Xcompiler=-O2;touch hit");
    assertThat(space.refusal()).contains("<nvccOptions>", "';'");
    assertThat(space.root.resolve("hit")).doesNotExist();
    space.defines.put("BAD", "1 /* open");
    assertThat(space.refusal()).contains("The define BAD");
  }

  @Test
  void oddPathsBuildToTheSameJarOrAreRefusedByName() {
    Function<String, Workspace> in =
        name -> {
          Workspace space =
              Workspace.withLibrary(folder.resolve(name), "7")
                  .cuda("13.0")
                  .source(
                      "k.cu",
                      "static "
                          + Workspace.KERNEL
                          + "namespace { __device__ int v; } void f() { kernel<<<1,1>>>(0); }");
          space.cache = folder.resolve("cache" + name.length());
          space.architectures = "80,90-real";
          return space;
        };
    assertThat(in.apply("my (new), it's project").build())
        .hasSameBinaryContentAs(in.apply("plain").build());
    Workspace dollar = in.apply("a$(touch hit)");
    assertThat(dollar.refusal()).contains("'$'");
    dollar.versions = "none";
    assertThat(dollar.buildAndRun()).isEqualTo("cpu 7");
    assertThat(dollar.root.resolve("hit")).doesNotExist();
  }

  @Test
  void lettersBeyondAsciiBuild() {
    Assumptions.assumeTrue(
        "UTF-8".equals(System.getProperty("sun.jnu.encoding")),
        "this JVM's locale has no such file names");
    Workspace space =
        Workspace.withLibrary(folder.resolve("größe"), "2")
            .cuda("13.0")
            .source("é é.h", "")
            .source("ü ü.cu", "#include \"é é.h\"\n" + Workspace.KERNEL);
    space.environment.put("LC_ALL", "C.UTF-8");
    assertThat(space.buildAndRun()).isEqualTo("cuda13 2");
    space.build();
    assertThat(space.commands).isEmpty();
  }

  @Test
  void lineEndingsAndAByteOrderMarkChangeNothing() {
    Workspace space = library("3").cuda("13.0").source("k.cu", "\n" + Workspace.KERNEL);
    space.build();
    String digest = space.results.get(0).manifest().sourceDigest();
    space
        .source("k.cu", "\ufeff\r\n" + Workspace.KERNEL.replace("\n", "\r\n"))
        .source("jni.cpp", "\ufeff" + Workspace.JNI.formatted("3").replace("\n", "\r\n"))
        .source(".jni.cpp.swp", "")
        .source("._k.cu", "junk");
    assertThat(space.buildAndRun()).isEqualTo("cuda13 3");
    assertThat(space.results.get(0).manifest().sourceDigest()).isEqualTo(digest);
  }

  @ParameterizedTest
  @ValueSource(strings = {"12.9", "13.0"})
  void theDriverIsLinkedThroughAStub(String version) {
    Workspace space = calling("#include <cuda.h>", "cuInit(0) + cuMemAlloc(0, 1)").cuda(version);
    assertThat(space.refusal())
        .contains("unresolved-symbol", "cuMemAlloc_v2", "the driver API is cuda");
    space.links.add("cuda");
    space.build();
    assertThat(space.binary().tables().needs()).contains("libcuda.so.1");
    assertThat(space.binary().tables().searchPaths()).containsExactly("$ORIGIN");
    assertThat(space.logText()).doesNotContain("WARN");
  }

  @Test
  void deviceCodeIsCalledAcrossFilesAndCppCompilesAsCuda() {
    Workspace space =
        library("5")
            .cuda("12.9")
            .source("a.cpp", "__device__ int twice(int x) { return 2 * x; }")
            .source(
                "b.cu", "__device__ int twice(int); __global__ void k(int* p) { *p = twice(*p); }");
    space.modes.addAll(List.of(Library.Mode.RELOCATABLE, Library.Mode.CPP_AS_CUDA));
    space.architectures = "80";
    assertThat(space.buildAndRun()).isEqualTo("cuda12 5");
    assertThat(Text.join(space.binary().architectures())).isEqualTo("sm_80 compute_80");
  }

  @Test
  void aUnityBuildCallsNvccOnceAndStillSeesEachFile() {
    Workspace space =
        calling("int a(), b();", "a() + b()")
            .cuda("13.0")
            .source("a.cu", "int a() { return 1; }")
            .source("b.cu", "int b() { return 10; }");
    space.modes.add(Library.Mode.UNITY);
    space.build();
    assertThat(space.commands)
        .filteredOn(command -> command.contains("-gencode=arch=compute_80,code=sm_80"))
        .hasSize(1);
    assertThat(space.source("b.cu", "int b() { return 20; }").buildAndRun()).isEqualTo("cuda13 21");
    assertThat(space.source("b.cu", "\nnope").refusal()).contains("/src/main/cuda/b.cu:[2]");
  }

  @Test
  void linkOptionsKeepTheirOrderAndAnArchiveIsNotSwappedForASharedLibrary() {
    Workspace space = calling("int set;", "set");
    space.exec(
        "gcc",
        "-c",
        "-fPIC",
        space.write(
            "t.c",
            "extern int set; __attribute__((constructor)) static void start(void) { set = 6; } int"
                + " touch;"));
    space.exec("ar", "rc", "libt.a", "t.o");
    space.linkerOptions.addAll(
        List.of("-L.", "-Wl,--whole-archive", "-lt", "-Wl,--no-whole-archive"));
    assertThat(space.buildAndRun()).isEqualTo("cpu 6");
    space.linkerOptions.clear();
    space.links.add("libgomp.a");
    StringBuilder link = new StringBuilder();
    space.runner =
        command -> {
          command.arguments().stream()
              .filter(word -> word.startsWith("@"))
              .forEach(word -> link.append(Disk.read(space.root.resolve(word.substring(1)))));
          return new LocalProcessRunner().run(command);
        };
    space.build();
    assertThat(link).contains("-l:libgomp.a");
  }

  @Test
  void debugHasHostAndDeviceInformation() {
    Workspace space = library("1").cuda("12.9").source("k.cu", Workspace.KERNEL);
    space.buildType = Target.BuildType.DEBUG;
    space.build();
    assertThat(space.exec("readelf", "-S", "-W", space.library())).contains(".debug_info");
    assertThat(
            space.exec(Installed.toolkit("12.9").resolve("bin/cuobjdump"), "-elf", space.library()))
        .contains(".debug_info");
    assertThat(space.results.get(0).manifest().isDebug()).isTrue();
  }

  @Test
  void condasCompilerLeavesNoRpathAndNeedsNoLibstdcxx() {
    Workspace space = calling("#include <string>", "std::to_string(1234).size()");
    space.hostCompiler =
        Installed.toolkit("12.9").resolve("bin/x86_64-conda-linux-gnu-gcc").toString();
    assertThat(space.buildAndRun()).isEqualTo("cpu 4");
    assertThat(space.binary().tables().searchPaths()).containsExactly("$ORIGIN");
    assertThat(space.binary().tables().needs()).doesNotContain("libstdc++.so.6");
  }

  @Test
  void librariesNeedEachOtherAndKeepAPublishedLayout() {
    Workspace space = calling("int base();", "base() + 1");
    Path base = space.write("base/base.cpp", "int base() { return 41; }");
    space.library("base", base).links.add("base");
    space.library("x", space.root.resolve("src/main/cuda"));
    Collections.reverse(space.libraries);
    space.naming =
        new Naming("{platform}", "{prefix}{name}-1.0-{os}-{arch}.{extension}", "lib/{file}", null);
    assertThat(space.buildAndRun()).isEqualTo("cpu 42");
    assertThat(NativesJar.read(space.root.resolve("target/a-1.0-linux-x86_64.jar"), "").binaries())
        .extracting(Binary::name)
        .containsExactly("lib/libbase-1.0-linux-x86_64.so", "lib/libx-1.0-linux-x86_64.so");
    space.cuda("13.0").versions = "13,none";
    assertThat(space.refusal()).contains("Two builds would have the classifier linux-x86_64");
  }

  @ParameterizedTest
  @CsvSource({"macos-arm64,macOS", "solaris,linux-aarch64", "windows-x86_64,cuda:assemble"})
  void aPlatformThatCannotBeBuiltIsRefusedBeforeCompiling(String platform, String hint) {
    Workspace space = library("1").cuda("13.0");
    space.platforms = platform;
    assertThat(space.refusal()).contains("-Dcuda.platforms", hint);
  }
}
