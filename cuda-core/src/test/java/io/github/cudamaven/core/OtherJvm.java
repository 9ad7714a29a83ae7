package io.github.cudamaven.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.CmakeProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** A build of a workspace in a process of its own, which a test can kill. */
public final class OtherJvm implements AutoCloseable {
  private final Process process;
  private final Path log;

  /** Only the settings that this passes on reach it. */
  public OtherJvm(Workspace space) {
    this(space, -1);
  }

  /**
   * It ends as on SIGKILL at one point, counted from zero. There is one at each line of its log,
   * and one before, during and after each program.
   */
  public OtherJvm(Workspace space, int killedAt) {
    log = Disk.unchecked(() -> Files.createTempFile(space.root.getParent(), "other", ".log"));
    Settings settings =
        new Settings(
            space.root.toString(),
            space.cmake != null,
            space.hostCompiler,
            space.environment,
            space.defines,
            space.includes.stream().map(Path::toString).toList(),
            space.compilerOptions,
            space.linkerOptions,
            space.links,
            killedAt);
    process =
        Disk.unchecked(
            () ->
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:+UnlockDiagnosticVMOptions",
                        "-XX:-BytecodeVerificationRemote",
                        "-cp",
                        System.getProperty("java.class.path"),
                        OtherJvm.class.getName(),
                        Json.compact(settings))
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start());
  }

  private record Settings(
      String root,
      boolean cmake,
      String hostCompiler,
      Map<String, String> environment,
      Map<String, String> defines,
      List<String> includes,
      List<String> compilerOptions,
      List<String> linkerOptions,
      List<String> links,
      int killedAt) {}

  public static void main(String[] arguments) {
    Settings settings = Json.parse(arguments[0], Settings.class);
    Workspace space = new Workspace(Path.of(settings.root()));
    if (settings.cmake()) {
      space.cmake =
          new CmakeProject(space.root.resolve("src/main/cuda"), List.of(), null, Map.of(), null);
    }
    space.hostCompiler = settings.hostCompiler();
    space.environment.putAll(settings.environment());
    space.defines.putAll(settings.defines());
    settings.includes().forEach(folder -> space.includes.add(Path.of(folder)));
    space.compilerOptions.addAll(settings.compilerOptions());
    space.linkerOptions.addAll(settings.linkerOptions());
    space.links.addAll(settings.links());
    AtomicInteger countdown = new AtomicInteger(settings.killedAt());
    IntConsumer point =
        millis -> {
          if (countdown.getAndDecrement() == 0) {
            CompletableFuture<Void> end =
                CompletableFuture.runAsync(
                    () -> Runtime.getRuntime().halt(137),
                    CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS));
            if (millis == 0) {
              end.join();
            }
          }
        };
    space.listener =
        line -> {
          System.out.println(line);
          point.accept(0);
        };
    space.runner =
        command -> {
          point.accept(0);
          point.accept(20);
          ProcessResult result = new LocalProcessRunner().run(command);
          point.accept(0);
          return result;
        };
    space.build();
  }

  public long pid() {
    return process.pid();
  }

  public String log() {
    return Disk.read(log);
  }

  /** Returns false if the build ends first. */
  public boolean runsUntil(BooleanSupplier condition) {
    while (process.isAlive() && !condition.getAsBoolean()) {
      assertThat(Thread.interrupted()).as("timed out").isFalse();
      LockSupport.parkNanos(2_000_000);
    }
    return process.isAlive();
  }

  public List<ProcessHandle> programs() {
    return process.descendants().toList();
  }

  public boolean succeeds() {
    return process.onExit().join().exitValue() == 0;
  }

  /** Sends SIGKILL to the JVM alone. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
