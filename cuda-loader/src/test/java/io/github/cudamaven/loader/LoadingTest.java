package io.github.cudamaven.loader;

import static io.github.cudamaven.loader.Application.LIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which jars a real JVM finds, and what it says of those that it cannot load. */
class LoadingTest {
  private static final String LOAD =
      "io.github.cudamaven.loader.CudaLoader.load(java.lang.invoke.MethodHandles.lookup(), \"x\");";

  @TempDir Path folder;
  private Application app;

  @BeforeEach
  void create() throws IOException {
    app = new Application(folder.resolve("p")).returning("", "9");
  }

  @ParameterizedTest
  @CsvSource({"cuda31,true", "cuda14,false"})
  void aVariantOfAnyMajorIsFoundAndOneInAJarWithoutFolders(String flavor, boolean withFolders)
      throws IOException {
    app.jars.clear();
    NativesJar jar = app.jar("linux-x86_64-" + flavor).library(app.root.resolve("libx.so"));
    jar.listsFolders = withFolders;
    jar.write();
    assertThat(app.runJava(LIB)).isEqualTo(flavor + " 9");
  }

  @Test
  void aCudaJarWithoutFoldersIsFoundBesideACpuJarThatHasThem() throws IOException {
    NativesJar jar = app.cudaJar("12.9").library(app.root.resolve("libx.so"));
    jar.with("architectures", "sm_80").listsFolders = false;
    jar.write();
    assertThat(app.runJava(LIB)).isEqualTo("cpu 9");
    assertThat(app.onGpu("8.0, 575.57.08").runJava(LIB)).isEqualTo("cuda12 9");
  }

  @Test
  void aGpuThatStaysIdleIsWarnedOfWhateverIsLoaded() throws IOException {
    app.jars.clear();
    app.cudaJar("12.9").library(app.root.resolve("libx.so")).with("architectures", "sm_80").write();
    assertThat(app.onGpu("8.0, 580.95").runJava(LIB)).isEqualTo("cuda12 9");
    assertThat(app.onGpu("8.0, 580.95\n9.0, 580.95").runJava(LIB))
        .contains("x cannot use every GPU", "sm_90", "cuda12 9");
    assertThat(app.onGpu("Failed to initialize NVML: Unknown Error").runJava(LIB))
        .contains("x cannot use the GPU", "Make nvidia-smi work", "cuda12 9");
  }

  @Test
  void aSingleFatbinIsReturnedWithoutAskingForTheGpu() throws IOException {
    Path asked = folder.resolve("asked");
    Path smi =
        Tools.script(folder.resolve("gpu/nvidia-smi"), ": > '" + asked + "'; echo 8.0, 580.95");
    app.environment.put("PATH", smi.getParent().toString());
    app.cudaJar("12.9").kernel("k", Tools.write(folder.resolve("12/k.fatbin"), "of 12")).write();
    assertThat(app.runJava("programs.Kernel")).isEqualTo("of 12");
    assertThat(asked).doesNotExist();

    app.cudaJar("13.2").kernel("k", Tools.write(folder.resolve("13/k.fatbin"), "of 13")).write();
    assertThat(app.runJava("programs.Kernel")).isEqualTo("of 13");
    assertThat(asked).exists();
  }

  /** New jars need no flag, which the plugin's tests show. */
  @Test
  void anOlderJarLoadsOnTheModulePathOnceItIsAddedAndTheCallersOwnFlagIsEnough()
      throws IOException {
    Application modular = new Application(folder.resolve("m"), "a", "app.Main");
    NativesJar natives = modular.cpuJar();
    natives.library(modular.compile("libx.so", "int Java_app_Main_value() { return 4; }")).write();
    modular.javac(
        "-p",
        Application.LOADER,
        Tools.write(
            modular.root.resolve("module-info.java"),
            "module app { requires io.github.cudamaven.loader; }"),
        Tools.write(
            modular.root.resolve("Main.java"),
            """
            package app;
            public class Main {
              static native int value();
              public static void main(String[] a) { %s System.out.print(value()); }
            }
            """
                .formatted(LOAD)));
    List<Object> command =
        new ArrayList<>(
            List.of(
                Tools.installed("jdk-25/bin/java"),
                "-Dcuda.loader.directory=" + modular.extracted,
                "--enable-native-access=app",
                "-p",
                Application.LOADER + ":" + modular.classes + ":" + natives.file,
                "-m",
                "app/app.Main"));
    assertThat(Tools.run(modular.environment, command).output())
        .contains("--add-modules ALL-MODULE-PATH");
    command.add(1, "--add-modules=ALL-MODULE-PATH");
    assertThat(Tools.exec(command.toArray())).isEqualTo("4");
  }

  @Test
  void aJarThatIsReplacedAtItsPathGivesTheNextClassLoaderItsCode() throws IOException {
    Application next = new Application(folder.resolve("next")).returning("", "10");
    String replace = next.jars.get(0).file + " to " + app.jars.get(0).file;
    assertThat(app.sideBySide(app.classPath(), "close", replace, app.classPath()).lines())
        .containsExactly("cpu 9", "cpu 10");
  }

  @Test
  void aCudaJarWithoutFoldersIsFoundBesideAnotherThatHasThem() throws IOException {
    app.cudaJar("12.9").library(app.root.resolve("libx.so")).write();
    NativesJar jar = app.cudaJar("13.0").library(app.root.resolve("libx.so"));
    jar.listsFolders = false;
    jar.write();
    assertThat(app.onGpu("8.0, 580.95").runJava(LIB)).isEqualTo("cuda13 9");
  }

  @Test
  void aPathThatLeadsOutOfTheFolderIsRefused() throws IOException {
    app.jars.get(0).with("path", "a/../../libx.so").write();
    assertThat(app.report()).contains("not loaded", "leads out of its folder");
  }

  @Test
  void aDamagedManifestIsNamedByItsJar() throws IOException {
    NativesJar jar = app.jars.get(0);
    String whole = jar.manifestText();
    for (String text :
        List.of(
            "",
            "\\u12",
            whole.replaceAll("size=.*", "size=big"),
            whole.replaceAll("file\\.0.*", ""),
            whole.replaceAll("sha256=..", "sha256="))) {
      jar.write(text);
      assertThat(app.report())
          .contains("not loaded", jar.file.getFileName().toString(), "download or build it again");
    }
  }

  @Test
  void tryLoadReportsWhatJniOnLoadThrows() throws IOException {
    Path include = Path.of(System.getProperty("java.home"), "include");
    String source =
        """
        #include <jni.h>
        jint JNI_OnLoad(JavaVM* vm, void* reserved) {
          JNIEnv* env;
          (*vm)->GetEnv(vm, (void**) &env, JNI_VERSION_1_8);
          (*env)->ThrowNew(env, (*env)->FindClass(env, "java/io/IOException"), "no licence");
          return JNI_VERSION_1_8;
        }
        """;
    app.cpuJar()
        .library(app.compile("libx.so", source, "-I" + include, "-I" + include.resolve("linux")))
        .write();
    assertThat(app.report()).contains("not loaded", "no licence");
  }

  @Test
  void tryLoadReportsAPlatformThatHasNoNatives() throws IOException {
    assertThat(app.report("-Dos.arch=riscv64"))
        .contains("gpu=false cuda=false not loaded", "riscv64");
  }

  @Test
  void aMacIsToldOfItsJar() throws IOException {
    assertThat(app.report("-Dos.arch=aarch64", "-Dos.name=Darwin"))
        .contains("not loaded", "<classifier>macos-aarch64-cpu</classifier>");
  }

  @Test
  void aRelocatedClassWithNativeMethodsIsExplained() throws IOException {
    String main =
        """
        public class Under_Score {
          static native int f();
          static native int f(int[] x);
          public static void main(String[] a) { %s System.out.println(f()); }
        }
        """
            .formatted(LOAD);
    String functions =
        """
        int Java_com_acme_Under_1Score_f__(void) { return 3; }
        int Java_com_acme_Under_1Score_f___3I(void) { return 4; }
        """;
    Application shaded = new Application(folder.resolve("s"), "a", "com.acme.Under_Score");
    shaded.cpuJar().library(shaded.compile("libx.so", functions)).write();
    shaded.javac(
        Tools.write(folder.resolve("a/Under_Score.java"), "package com.acme;" + main),
        Tools.write(folder.resolve("b/Under_Score.java"), "package shaded.com.acme;" + main),
        Tools.write(
            folder.resolve("App.java"),
            "class App { public static void main(String[] a) { %s com.acme.Under_Score.main(a); } }"
                .formatted(LOAD)));
    assertThat(shaded.runJava("App")).isEqualTo("3");

    Files.delete(shaded.classes.resolve("com/acme/Under_Score.class"));
    assertThat(shaded.runJava("shaded.com.acme.Under_Score"))
        .contains(
            "UnsatisfiedLinkError",
            "for the class com.acme.Under_Score,",
            "become shaded.com.acme.Under_Score",
            "relocated by shading");
  }
}
