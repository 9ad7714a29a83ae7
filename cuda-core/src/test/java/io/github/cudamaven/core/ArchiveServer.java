package io.github.cudamaven.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.process.ProcessResult;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZ;
import org.tukaani.xz.XZOutputStream;

/**
 * A server on loopback with archives and manifests in NVIDIA's layout. It also answers as a proxy
 * for itself.
 */
public final class ArchiveServer implements AutoCloseable {
  public final Path folder;

  /** Each request's target: a path, or a whole URL if it came to the proxy. */
  public final List<String> requests = new CopyOnWriteArrayList<>();

  /** May answer a request itself, and then returns true. */
  public volatile Predicate<HttpExchange> interceptor = exchange -> false;

  private final Map<String, Map<String, Map<String, Object>>> manifests = new HashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  public ArchiveServer(Path folder) {
    this.folder = Disk.folder(folder);
    server =
        Disk.unchecked(
            () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    server.createContext("/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  public String url() {
    return "http://127.0.0.1:" + port() + "/redist";
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      requests.add(exchange.getRequestURI().toString());
      Path file =
          folder.resolve(exchange.getRequestURI().getPath().replaceFirst("^/(redist/)?", ""));
      if (interceptor.test(exchange)) {
        return;
      }
      exchange.sendResponseHeaders(
          Files.isRegularFile(file) ? 200 : 404, Files.isRegularFile(file) ? Files.size(file) : -1);
      if (Files.isRegularFile(file)) {
        Files.copy(file, exchange.getResponseBody());
      }
    }
  }

  /** Puts an archive on the server, and lists it in a release's manifest. */
  public void add(String release, String component, String platform, Path archive) {
    String path = String.join("/", component, platform, Disk.name(archive));
    Disk.replace(folder.resolve(path), file -> Files.copy(archive, file));
    Map<String, Map<String, Object>> components =
        manifests.computeIfAbsent(release, key -> new TreeMap<>());
    components
        .computeIfAbsent(
            component, key -> new TreeMap<>(Map.of("name", component, "version", release)))
        .put(
            platform,
            Map.of(
                "relative_path",
                path,
                "sha256",
                Hashes.of(archive),
                "size",
                Disk.size(archive) + ""));
    Map<String, Object> manifest = new TreeMap<>(components);
    manifest.put("release_date", "2026-01-01");
    Disk.write(folder.resolve("redistrib_" + release + ".json"), Json.pretty(manifest));
  }

  /**
   * Packs files of a real toolkit as one component, once for all tests.
   *
   * @param script copies them into the working folder
   */
  public void pack(String release, String component, String platform, String script) {
    String name = String.join("-", component, platform, release, "archive");
    Path work =
        Path.of("target/archives", Hashes.of(List.of(script)).substring(0, 8)).toAbsolutePath();
    Path archive = work.resolve(name + ".tar.xz");
    if (!Files.exists(archive)) {
      Disk.delete(work.resolve(name));
      String pack = "; echo terms > LICENSE; cd ..; tar cf part.tar %1$s; rm -r %1$s";
      ProcessResult result =
          new LocalProcessRunner()
              .run(
                  new Command(
                      List.of("bash", "-ec", script + pack.formatted(name)),
                      Disk.folder(work.resolve(name)),
                      System.getenv()));
      assertThat(result.status()).as(result.output()).isZero();
      wrapInXz(work.resolve("part.tar"), archive);
    }
    add(release, component, platform, archive);
  }

  /** Compressing a toolkit would take longer than the tests that use it. */
  private static void wrapInXz(Path tar, Path archive) {
    Disk.replace(
        archive,
        temporary -> {
          LZMA2Options options = new LZMA2Options();
          options.setMode(LZMA2Options.MODE_UNCOMPRESSED);
          try (OutputStream output =
              new XZOutputStream(Files.newOutputStream(temporary), options, XZ.CHECK_CRC32)) {
            Files.copy(tar, output);
          }
        });
    Disk.delete(tar);
  }

  /**
   * The settings of nvcc in NVIDIA's archives, which look in lib64 while the libraries are in lib.
   */
  public static String writeProfile() {
    return """
    cat > bin/nvcc.profile <<'END'
    TOP = $(_HERE_)/..
    CICC_PATH = $(TOP)/nvvm/bin
    NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
    PATH += $(CICC_PATH):$(_HERE_):
    INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
    LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs" "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
    END
    true\
    """;
  }

  /** CUDA 12.4.1, split as NVIDIA splits it. Its cuRAND is only a header. */
  public ArchiveServer withToolkit() {
    String from =
        "h='" + Installed.toolkit("12.4") + "'; t=$h/targets/x86_64-linux; mkdir bin include lib; ";
    Map.of(
            "cuda_nvcc",
            "cp -aL $h/bin/{nvcc,ptxas,cudafe++,fatbinary,nvlink,crt} bin; cp -a"
                + " $t/include/{crt,fatbinary_section.h} include; mkdir nvvm; cp -aL"
                + " $h/nvvm/{bin,libdevice} nvvm\n"
                + writeProfile(),
            "cuda_cudart",
            "cp -a $t/include/*.{h,hpp} include; rm include/{curand*,nvrtc.h}; mkdir lib/stubs;"
                + " cp -a $t/lib/libcuda{rt*,devrt.a} lib; cp $t/lib/stubs/libcuda.so lib/stubs",
            "cuda_cccl",
            "cp -a $t/include/{cuda,nv} include",
            "libcurand",
            "cp $t/include/curand.h include")
        .forEach((component, script) -> pack("12.4.1", component, "linux-x86_64", from + script));
    return this;
  }

  /** The tests' {@link Downloads}, which reaches no other machine. */
  public static boolean fetchFromLoopback(URI folder, String path, Path file, LongConsumer progress)
      throws IOException {
    assertThat(folder.getHost()).isEqualTo("127.0.0.1");
    HttpURLConnection connection =
        (HttpURLConnection) folder.resolve(path).toURL().openConnection(Proxy.NO_PROXY);
    if (connection.getResponseCode() == 404) {
      return false;
    }
    try (InputStream input = connection.getInputStream();
        OutputStream output = Files.newOutputStream(file)) {
      long total = 0;
      for (byte[] chunk = input.readNBytes(1 << 16);
          chunk.length > 0;
          chunk = input.readNBytes(1 << 16)) {
        output.write(chunk);
        total += chunk.length;
        progress.accept(total);
      }
    }
    return true;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
