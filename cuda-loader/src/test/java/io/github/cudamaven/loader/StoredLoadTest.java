package io.github.cudamaven.loader;

import static io.github.cudamaven.loader.Application.JNI;
import static io.github.cudamaven.loader.Application.LIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A load that an earlier JVM has stored gives what a full one would. */
class StoredLoadTest {
  @TempDir Path folder;
  private Application app;

  @BeforeEach
  void create() throws IOException {
    app = new Application(folder.resolve("p")).returning("", "9");
    // A folder of classes with a descriptor is a developer's, and is never stored.
    Path main = app.root.resolve("main.jar");
    String[] arguments = {"cf", main.toString(), "-C", app.classes.toString(), "META-INF"};
    assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments))
        .isZero();
    Files.move(app.classes.resolve("META-INF"), folder.resolve("descriptor"));
    app.moreClassPath.add(main);
    assertThat(stored()).isEqualTo("cpu 9");
  }

  /** What a JVM prints that looks into no jar, after one that has. */
  private String stored() throws IOException {
    String first = app.runJava(LIB);
    // A JVM that starts in the tick in which a jar was written stores nothing.
    assertThat(app.runJava(LIB)).isEqualTo(first);
    Path log = Files.createTempDirectory(folder, "").resolve("classes.log");
    assertThat(app.runJava("-Xlog:class+load:file=" + log, LIB)).isEqualTo(first);
    assertThat(Files.readAllLines(log))
        .filteredOn(line -> line.contains("cudamaven"))
        .anyMatch(line -> line.contains("StoredLoad"))
        .noneMatch(line -> line.contains("NativesManifest"));
    return first;
  }

  @Test
  void aJarThatIsOverwrittenWithItsOldSizeAndTimeIsNoticed() throws IOException {
    Path jar = app.jars.get(0).file;
    FileTime time = Files.getLastModifiedTime(jar);
    app.returning("", "8");
    Files.setLastModifiedTime(jar, time);
    assertThat(stored()).isEqualTo("cpu 8");
  }

  @Test
  void anotherMachineOrPropertyGetsItsOwnChoice() throws IOException {
    app.cudaJar("12.9")
        .library(app.compile("12/libx.so", JNI.formatted(12)))
        .with("architectures", "sm_80")
        .write();
    assertThat(stored()).isEqualTo("cpu 9");
    app.onGpu("8.0, 580.95");
    assertThat(stored()).isEqualTo("cuda12 12");
    assertThat(app.runJava("-Dcuda.variant=cpu", LIB)).isEqualTo("cpu 9");
    app.onGpu("9.0, 580.95");
    for (int run = 0; run < 2; run++) {
      assertThat(app.runJava(LIB)).contains("x runs on the CPU", "cpu 9");
    }
  }

  @Test
  void aJarThatAManifestNamesIsNoticedOnceItIsThere() throws IOException {
    Application gpu = new Application(folder.resolve("gpu"));
    NativesJar later = gpu.cudaJar("12.9").library(gpu.compile("libx.so", JNI.formatted(12)));
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Class-Path", "gpu/" + later.file.getFileName());
    new JarOutputStream(Files.newOutputStream(folder.resolve("start.jar")), manifest).close();
    app.onGpu("8.0, 580.95").moreClassPath.add(folder.resolve("start.jar"));
    assertThat(stored()).isEqualTo("cpu 9");
    later.write();
    assertThat(stored()).isEqualTo("cuda12 12");
  }

  @Test
  void aJvmWhoseJarHasBeenReplacedIsRefusedAndTheNextIsNot() throws IOException {
    Path main = app.root.resolve("main.jar");
    String replace = Files.copy(main, folder.resolve("later.jar")) + " to " + main;
    assertThat(app.sideBySide("search", replace, "report"))
        .contains("not loaded", "main.jar has been replaced", "Restart");
    assertThat(stored()).isEqualTo("cpu 9");
  }

  @Test
  void aJarThatCameTooLateForOneJvmCountsForTheNext() throws IOException {
    NativesJar late = app.cudaJar("12.9").library(app.compile("12/libx.so", JNI.formatted(12)));
    late.write();
    String arrive = Files.move(late.file, folder.resolve("late.jar")) + " to " + late.file;
    assertThat(app.onGpu("8.0, 580.95").sideBySide("search", arrive, "report")).contains("value=9");
    assertThat(stored()).isEqualTo("cuda12 12");
  }

  @Test
  void nativesThatAppearInAFolderOfTheClassPathAreNoticed() throws IOException {
    Path descriptor = folder.resolve("descriptor/cuda/g/a/module.properties");
    Files.writeString(
        descriptor, Files.readString(descriptor).replace(Application.DIGEST, "other"));
    Files.move(folder.resolve("descriptor"), app.classes.resolve("META-INF"));
    assertThat(app.runJava(LIB)).contains("different sources");
  }

  @Test
  void damageIsRepairedAndAnOpenFolderIsRefused() throws IOException {
    Path library = app.extracted("libx.so");
    Files.write(library, new byte[(int) Files.size(library)]);
    assertThat(stored()).isEqualTo("cpu 9");
    Path file = app.extractedFiles().get(0);
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 5));
    assertThat(stored()).isEqualTo("cpu 9");
    Files.setPosixFilePermissions(app.extracted, PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThat(app.runJava(LIB)).contains("another user can write");
  }

  @Test
  void otherClassLoadersGetTheirOwnCopiesBeforeAndAfter() throws IOException {
    Application other = new Application(folder.resolve("other")).returning("", "7");
    assertThat(app.sideBySide("report", other.classPath(), app.classPath()))
        .contains("value=9")
        .endsWith("cpu 7\ncpu 9");
    assertThat(app.sideBySide(app.classPath(), other.classPath(), "report"))
        .startsWith("cpu 9\ncpu 7")
        .contains("value=9");
  }
}
