package io.github.cudamaven.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Observations;
import io.github.cudamaven.core.base.Text;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs programs on this machine. */
public final class LocalProcessRunner implements ProcessRunner {
  private static final int POLL_MILLIS = 200;

  @Override
  public ProcessResult run(Command command) {
    return execute(command, null);
  }

  @Override
  public ProcessResult run(Command command, Consumer<String> lines) {
    return execute(command, lines);
  }

  private static void follow(Process process, Path output, Consumer<String> lines)
      throws IOException, InterruptedException {
    try (InputStream input = Files.newInputStream(output)) {
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      for (boolean ended = false; !ended; ) {
        ended = process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS);
        for (byte next : input.readAllBytes()) {
          line.write(next);
          if (next == '\n') {
            line.toString(UTF_8).lines().forEach(lines);
            line.reset();
          }
        }
      }
      line.toString(UTF_8).lines().forEach(lines);
    }
  }

  /**
   * Windows passes one line, which the program splits. Java does not escape the quotes in an
   * argument, and passes one that is in quotes already as it is.
   */
  private static String protectQuotes(String argument) {
    return File.separatorChar == '\\' && argument.contains("\"")
        ? Text.quotedForWindows(argument)
        : argument;
  }

  private static ProcessResult execute(Command command, @Nullable Consumer<String> lines) {
    if (!Observations.isInLedger()) {
      Observations.miss("a question to " + command.arguments().get(0));
    }
    // A file, not a pipe: a daemon that the program starts, as sccache does, would hold a pipe
    // open.
    Path output = Disk.unchecked(() -> Files.createTempFile("cuda-maven", ".log"));
    ProcessBuilder builder =
        new ProcessBuilder(
                command.arguments().stream().map(LocalProcessRunner::protectQuotes).toList())
            .directory(command.directory().toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().keySet().retainAll(command.environment().keySet());
    builder.environment().putAll(command.environment());
    try (Child child = new Child()) {
      Process process = child.start(builder);
      if (lines != null) {
        follow(process, output, lines);
      }
      return new ProcessResult(
          process.waitFor(), new String(Files.readAllBytes(output), command.output()));
    } catch (IOException notStarted) {
      return new ProcessResult(-1, String.valueOf(notStarted.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (IllegalStateException shuttingDown) {
      throw new CancellationException();
    } finally {
      output.toFile().delete();
    }
  }

  /** A program that ends when this is closed, or when the JVM exits. */
  private static final class Child implements AutoCloseable {
    private final Thread hook = new Thread(this::end, "cuda-end-compiler");
    private @Nullable Process process;

    synchronized Process start(ProcessBuilder builder) throws IOException {
      Runtime.getRuntime().addShutdownHook(hook);
      process = builder.start();
      process.getOutputStream().close();
      return process;
    }

    private synchronized void end() {
      if (process != null && process.isAlive()) {
        end(process.toHandle());
      }
    }

    /**
     * nvcc leaves its children running when it is killed. The parent goes first, so that it starts
     * no more.
     */
    private static void end(ProcessHandle process) {
      List<ProcessHandle> children = process.children().toList();
      process.destroyForcibly();
      children.forEach(Child::end);
    }

    @Override
    public void close() {
      end();
      Runtime.getRuntime().removeShutdownHook(hook);
    }
  }
}
