package io.github.cudamaven.core.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.engine.Parallel;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.Target;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Takes each compile that Ninja or Make starts, so that the engine does it as it does those of a
 * direct build. A launcher script stands in front of the compiler, and waits here for the result.
 */
public final class CompileServer implements AutoCloseable {
  private static final String SCRIPT =
      """
      # Hands a compile to cuda-maven-plugin if that is waiting for it, and otherwise runs it.
      calls=$CUDA_MAVEN_CALLS
      case $PWD in */CMakeScratch/* | */CMakeTmp*) calls= ;; esac
      [ -d "$calls" ] && command -p mkfifo "$calls/$$" || exec "$@"
      { printf '%s\\0' "$#" "$PWD" "$@" && command -p env -0; } > "$calls/$$.call" || exit
      exec 3<> "$calls/$$" 4<> "$calls/alive" 5< "$calls/alive" 4>&-
      # The end of this pipe means that the plugin's process is gone.
      { read -r answer <&5; echo 1 >&3; } > /dev/null 2>&1 &
      echo $$ 1<> "$calls/queue"
      read -r answer <&3
      kill $! 2> /dev/null
      [ "$answer" = run ] && exec "$@" 3>&- 5<&-
      exit "$answer"
      """;

  /** A command that the build tool wants run. */
  public record Request(List<String> words, Path directory, Map<String, String> environment) {}

  private final Predicate<Request> compiler;
  private final Path folder;
  private final RandomAccessFile queue;
  private final RandomAccessFile alive;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();

  /** {@code compiler} returns false for a command that the script is to run itself. */
  public CompileServer(Machine machine, Predicate<Request> compiler) {
    this.compiler = compiler;
    // Not in the build folder, whose file system may have no pipes.
    folder = Disk.unchecked(() -> Files.createTempDirectory("cuda-maven-compiles"));
    List<String> mkfifo = List.of("/bin/sh", "-c", "command -p mkfifo queue alive");
    ProcessResult made = machine.runner().run(new Command(mkfifo, folder, Map.of()));
    if (!made.succeeded()) {
      Disk.delete(folder);
      throw CudaException.of(
          "Cannot make a pipe in %s: %s. Point java.io.tmpdir at a local folder.",
          folder, made.output().strip());
    }
    queue = open("queue");
    alive = open("alive");
    threads.execute(this::listen);
  }

  /** Windows has no shell for the script. */
  public static boolean isAvailable(Machine machine) {
    return !machine.host().isWindows();
  }

  public static Path script(Target target) {
    return Disk.write(target.workFolder().resolve("compile.sh"), SCRIPT);
  }

  /** The variables that lead compiles here: the project's, and those of its CMake sub-builds. */
  public Map<String, String> environment(Target target) {
    Map<String, String> variables = new HashMap<>(Map.of("CUDA_MAVEN_CALLS", folder.toString()));
    String launcher = "/bin/sh;" + script(target);
    Stream.of("C", "CXX", "CUDA")
        .forEach(language -> variables.put("CMAKE_" + language + "_COMPILER_LAUNCHER", launcher));
    return variables;
  }

  /** It is deleted with this. */
  public Path folder() {
    return folder;
  }

  /** For reading and writing, which never waits for the other end. */
  private RandomAccessFile open(String pipe) {
    return Disk.unchecked(() -> new RandomAccessFile(folder.resolve(pipe).toFile(), "rw"));
  }

  private void listen() {
    for (String id = Disk.unchecked(queue::readLine);
        !id.isEmpty();
        id = Disk.unchecked(queue::readLine)) {
      String caller = id;
      threads.execute(() -> serve(caller));
    }
  }

  private void serve(String id) {
    String answer = "1";
    try {
      answer = compiler.test(request(id)) ? "0" : "run";
    } catch (RuntimeException e) {
      failures.add(e);
    } finally {
      try (RandomAccessFile caller = open(id)) {
        Files.delete(folder.resolve(id));
        caller.write((answer + "\n").getBytes(UTF_8));
      } catch (IOException e) {
        failures.add(new UncheckedIOException(e));
      }
    }
  }

  /** It has no words if Java could not hand the same bytes to a program. */
  private Request request(String id) {
    Charset charset = Charset.forName(System.getProperty("native.encoding"));
    String text = new String(Disk.bytes(folder.resolve(id + ".call")), charset);
    List<String> parts = List.of(text.split("\0"));
    int end = 2 + Integer.parseInt(parts.get(0));
    if (parts.subList(0, end).stream().anyMatch(word -> word.contains("\ufffd"))) {
      return new Request(List.of(), folder, Map.of());
    }
    Map<String, String> environment = new TreeMap<>();
    parts.subList(end, parts.size()).stream()
        .map(each -> each.split("=", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> environment.put(pair[0], pair[1]));
    return new Request(parts.subList(2, end), Path.of(parts.get(1)), environment);
  }

  /** Throws the first failure of a compile, which says more than Ninja can. */
  public void throwFailure() {
    if (!failures.isEmpty()) {
      throw failures.element();
    }
  }

  @Override
  public void close() {
    try (queue;
        alive) {
      queue.write('\n');
      Parallel.stop(threads);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Disk.delete(folder);
    }
  }
}
