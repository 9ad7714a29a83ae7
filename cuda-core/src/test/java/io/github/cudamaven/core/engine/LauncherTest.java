package io.github.cudamaven.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Ages;
import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real ccache, and real sccache with a Redis that the test starts on loopback. */
class LauncherTest {
  @TempDir Path folder;
  private Workspace space;

  @BeforeEach
  void create() {
    space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .cuda("12.9")
            .source("jni.cpp", "int value();\n" + Workspace.JNI.formatted("value()"))
            .source("v.h", "#define V 4")
            .source("k.cu", "#include \"v.h\"\n" + Workspace.KERNEL + "int value() { return V; }");
  }

  /** As on another machine: nothing is left but the launcher's own store. */
  private void buildTwice() {
    assertThat(space.buildAndRun()).isEqualTo("cuda12 4");
    Disk.delete(space.cache.resolve("objects"));
    Disk.delete(space.root.resolve("target/cuda"));
    assertThat(space.buildAndRun()).isEqualTo("cuda12 4");
  }

  /** Their own short cut would miss the header that comes to shadow another. */
  private void assertEditsAreSeen() throws InterruptedException {
    space.includes.addAll(
        List.of(
            Disk.folder(space.root.resolve("first")),
            space.write("second/w.h", "#define W 10").getParent()));
    space.source("v.h", "#define V 5").returning("#include <w.h>\nint value();", "value() + W");
    // They take no short cut for a file that has only just been written.
    Ages.waitUntilSettled(space.root.resolve("src/main/cuda/jni.cpp"));
    assertThat(space.buildAndRun()).isEqualTo("cuda12 15");
    space.write("first/w.h", "#define W 20");
    assertThat(space.buildAndRun()).isEqualTo("cuda12 25");
  }

  @Test
  void ccache() throws InterruptedException {
    Path ccache = Installed.tool("tools/bin/ccache");
    space.launcher = List.of(ccache.toString());
    space.environment.put("CCACHE_DIR", folder.resolve("ccache").toString());
    buildTwice();
    assertThat(space.exec(ccache, "--print-stats")).contains("cache_miss\t2");
    assertThat(
            Pattern.compile("(?:direct|preprocessed)_cache_hit\t(\\d+)")
                .matcher(space.exec(ccache, "--print-stats"))
                .results()
                .mapToInt(match -> Integer.parseInt(match.group(1)))
                .sum())
        .isEqualTo(2);
    assertEditsAreSeen();
  }

  @Test
  void sccacheWithRedis() throws Exception {
    Path sccache = Installed.tool("tools/bin/sccache");
    String port = freePort();
    Process redis =
        new ProcessBuilder(
                Installed.tool("tools/bin/redis-server").toString(),
                "--bind",
                "127.0.0.1",
                "--port",
                port,
                "--save",
                "")
            .directory(folder.toFile())
            .start();
    try (BufferedReader output = redis.inputReader()) {
      assertThat(output.lines().anyMatch(line -> line.contains("Ready to accept"))).isTrue();
      space.launcher = List.of(sccache.toString());
      space.environment.putAll(
          Map.of(
              "SCCACHE_REDIS_ENDPOINT",
              "redis://127.0.0.1:" + port,
              "SCCACHE_SERVER_PORT",
              freePort(),
              "SCCACHE_IDLE_TIMEOUT",
              "120"));
      buildTwice();
      assertThat(space.exec(sccache, "--show-stats"))
          .containsPattern("Cache hits \\(C/C\\+\\+\\) +1")
          .containsPattern("Cache hits \\((CUDA|CUBIN).*\\) +[1-9]")
          .containsPattern("Cache location +redis");
      assertEditsAreSeen();
    } finally {
      space.run(List.of(sccache.toString(), "--stop-server"));
      redis.destroyForcibly();
    }
  }

  private static String freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return Integer.toString(socket.getLocalPort());
    }
  }
}
