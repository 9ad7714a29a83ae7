package io.github.cudamaven.loader;

import static io.github.cudamaven.loader.Application.LIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How real JVMs put a library on disk. */
class ExtractionTest {
  /** Preloaded, it kills the process once that has written a megabyte. */
  private static final String KILLER =
      """
      #include <signal.h>
      #include <sys/syscall.h>
      #include <unistd.h>
      ssize_t write(int file, const void* bytes, size_t count) {
        static size_t written;
        if (written > 1 << 20) kill(getpid(), SIGKILL);
        written += count;
        return syscall(SYS_write, file, bytes, count);
      }
      """;

  @TempDir Path folder;
  private Application app;

  @BeforeEach
  void create() throws IOException {
    app = new Application(folder.resolve("p")).returning("", "9");
  }

  private List<String> files() throws IOException {
    return app.extractedFiles().stream()
        .filter(file -> !file.getParent().endsWith(".loads"))
        .map(file -> file.getFileName().toString())
        .filter(name -> !name.startsWith(".in-use"))
        .toList();
  }

  private void assertOneFileIsLeftBy(int jvms) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    Callable<String> run = () -> app.runJava("-Xmx16m", LIB);
    for (Future<String> output : threads.invokeAll(Collections.nCopies(jvms, run))) {
      assertThat(output.get()).isEqualTo("cpu 9");
    }
    threads.shutdown();
    assertThat(files()).containsExactly("libx.so", "lock");
  }

  @Test
  void tenJvmsAtOnceLeaveOneFile() throws Exception {
    assertOneFileIsLeftBy(10);
  }

  @Test
  @Tag("slow")
  void soDoFifty() throws Exception {
    assertOneFileIsLeftBy(50);
  }

  @Test
  void aDamagedFileIsReplaced() throws IOException {
    app.runJava(LIB);
    Path file = app.extracted("libx.so");
    byte[] bytes = Files.readAllBytes(file);
    for (byte[] damaged :
        List.of(new byte[0], new byte[bytes.length], Arrays.copyOf(bytes, 100), bytes)) {
      Files.write(file, damaged);
      assertThat(file.toFile().setExecutable(false, false)).isTrue();
      assertThat(app.runJava(LIB)).isEqualTo("cpu 9");
      assertThat(file).hasBinaryContent(bytes);
    }
  }

  @Test
  void killsDuringExtractionLeaveNoGrowingLitterAndTheHeapStaysSmall() throws IOException {
    app.returning("const char big[30000000] = {1};", "9");
    Path killer = app.compile("killer.so", KILLER);
    for (int i = 0; i < 3; i++) {
      assertThat(app.runUnder("env", "LD_PRELOAD=" + killer).status()).isEqualTo(137);
      assertThat(files()).containsExactly("libx.so.part", "lock");
    }
    assertThat(app.runJava("-Xmx8m", LIB)).isEqualTo("cpu 9");
    assertThat(files()).containsExactly("libx.so", "lock");
  }

  @Test
  void aFailedWriteNamesThePropertyAndLeavesNothing() throws IOException {
    // A limit on file size fails a write as a full disk does.
    String prlimit = Tools.installed("/usr/bin/prlimit").toString();
    assertThat(app.runUnder(prlimit, "--fsize=4096").output())
        .contains("cuda.loader.directory", "File too large");
    assertThat(files()).containsExactly("lock");
  }

  private Path addOldBuilds() throws IOException {
    Path project = app.extracted("lock").getParent();
    for (int i = 0; i < 20; i++) {
      Path old = Tools.write(project.resolve("old" + i + "/libx.so"), "").getParent();
      Files.setLastModifiedTime(old, FileTime.fromMillis(1000L * (i + 1)));
    }
    return project;
  }

  @Test
  void oldBuildsAreRemoved() throws IOException {
    app.runJava(LIB);
    Path project = addOldBuilds();
    assertThat(app.returning("", "10").runJava(LIB)).isEqualTo("cpu 10");
    assertThat(project.toFile().listFiles(File::isDirectory)).hasSize(8);
  }

  @Test
  void aBuildStaysForAsLongAsAProcessUsesIt() throws Exception {
    // Its second class loader must not release the lock of its first.
    Process server = app.start("programs.SideBySide", app.classPath(), app.classPath(), "wait");
    assertThat(server.inputReader().lines().limit(2)).containsExactly("cpu 9", "cpu 9");
    Path library = app.extracted("libx.so");
    addOldBuilds();
    Files.setLastModifiedTime(library.getParent().getParent(), FileTime.fromMillis(0));
    assertThat(app.returning("", "10").runJava(LIB)).isEqualTo("cpu 10");
    assertThat(library).exists();

    server.getOutputStream().close();
    server.waitFor();
    assertThat(app.returning("", "11").runJava(LIB)).isEqualTo("cpu 11");
    assertThat(library).doesNotExist();
  }

  @Test
  void aHostMayPutItsSystemPropertiesBack() throws IOException {
    assertThat(app.sideBySide(app.classPath(), "forget", app.classPath()).lines())
        .containsExactly("cpu 9", "cpu 9");
  }

  @Test
  void anInterruptedThreadExtractsItAndStaysInterrupted() throws IOException {
    assertThat(app.sideBySide("interrupt", app.classPath(), "interrupted").lines())
        .containsExactly("cpu 9", "true");
  }

  @Test
  void interruptsDoNotEndTheWaitForAnotherJvm() throws Exception {
    app.runJava(LIB);
    Files.delete(app.extracted("libx.so"));
    Process waiting;
    try (FileChannel lock = FileChannel.open(app.extracted("lock"), StandardOpenOption.WRITE)) {
      lock.lock();
      waiting = app.start("programs.SideBySide", "keep interrupting", app.classPath());
      assertThat(waiting.inputReader().readLine()).isEqualTo("interrupted the wait");
    }
    assertThat(waiting.inputReader().lines()).containsExactly("cpu 9");
  }

  private void assertEveryClassLoaderGetsIt(String... command) throws IOException {
    assertThat(Tools.exec((Object[]) command).lines()).hasSize(20).containsOnly("cpu 9");
    assertThat(files()).hasSizeLessThanOrEqualTo(21);
  }

  private String[] loadersCommand() {
    return app.javaCommand("programs.Loaders", app.classPath()).toArray(String[]::new);
  }

  @Test
  void everyClassLoaderGetsTheLibrary() throws IOException {
    for (int run = 0; run < 2; run++) {
      assertEveryClassLoaderGetsIt(loadersCommand());
    }
  }

  @Test
  @Tag("slow")
  void alsoOnJava8() throws IOException {
    Path java = Tools.FOLDER.resolve("jdk-8/bin/java");
    Assumptions.assumeTrue(Files.exists(java), "jdk-8 is missing: run .ci/install-tools --slow");
    app.javac(
        "--release",
        "8",
        "-Xlint:-options",
        "-sourcepath",
        "src/test/java",
        "src/test/java/programs/Loaders.java");
    String[] command = loadersCommand();
    command[0] = java.toString();
    assertEveryClassLoaderGetsIt(command);
  }

  @Test
  void aFolderThatOthersCanWriteToIsNeverUsed() throws IOException {
    app.runJava(LIB);
    for (Path open : List.of(app.extracted.toFile().listFiles()[0].toPath(), app.extracted)) {
      Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxrwxrwx"));
      assertThat(app.runJava(LIB))
          .contains("another user can write to " + open + ".\n", "cuda.loader.directory");
      Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwx------"));
    }
  }

  @Test
  void anUnusableCacheGivesWayToAnotherSafePlace() throws IOException {
    app.environment.put("XDG_CACHE_HOME", Tools.write(folder.resolve("a file"), "").toString());
    assertThat(
            app.runJava(
                "-Dcuda.loader.directory=",
                "-Duser.home=?",
                "-Djava.io.tmpdir=" + Files.createDirectories(app.extracted),
                LIB))
        .isEqualTo("cpu 9");
    assertThat(files()).contains("libx.so");
  }

  @ParameterizedTest
  @ValueSource(strings = {"noexec", "ro", "size=4k"})
  void aMountThatCannotHoldALibraryIsExplained(String option) throws IOException {
    Assumptions.assumeTrue(
        Tools.run(app.environment, List.of("sh", "-c", "unshare -rm true")).status() == 0,
        "this system allows no mount namespace");
    Tools.Result result =
        app.runUnder(
            "unshare",
            "-rm",
            "sh",
            "-c",
            "mount -t tmpfs -o mode=700," + option + " none \"$0\" && exec \"$@\"",
            Files.createDirectories(app.extracted).toString());
    assertThat(result.output()).contains("no safe place", "cuda.loader.directory");
  }
}
