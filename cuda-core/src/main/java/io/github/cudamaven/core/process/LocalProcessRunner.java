package io.github.cudamaven.core.process;

import io.github.cudamaven.core.base.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;

/** Runs programs on this machine. */
public final class LocalProcessRunner implements ProcessRunner {
  private static final Set<Process> RUNNING = new HashSet<>();
  private static boolean exiting;

  static {
    Runtime.getRuntime()
        .addShutdownHook(new Thread(LocalProcessRunner::endAll, "cuda-end-compilers"));
  }

  @Override
  public ProcessResult run(Command command) {
    return Disk.unchecked(
        () -> {
          // A file, not a pipe: a daemon that the program starts, as sccache does, would hold a
          // pipe open.
          Path output = Files.createTempFile("cuda-maven", ".log");
          try {
            return run(command, output);
          } finally {
            output.toFile().delete();
          }
        });
  }

  private static ProcessResult run(Command command, Path output) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command.arguments())
            .directory(command.directory().toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().keySet().retainAll(command.environment().keySet());
    builder.environment().putAll(command.environment());
    Process process;
    synchronized (RUNNING) {
      if (exiting) {
        throw new CancellationException();
      }
      try {
        process = builder.start();
      } catch (IOException e) {
        return new ProcessResult(-1, String.valueOf(e.getMessage()));
      }
      RUNNING.add(process);
    }
    try {
      process.getOutputStream().close();
      return new ProcessResult(process.waitFor(), Disk.read(output));
    } catch (InterruptedException e) {
      end(process.toHandle());
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } finally {
      synchronized (RUNNING) {
        RUNNING.remove(process);
      }
    }
  }

  private static void endAll() {
    synchronized (RUNNING) {
      exiting = true;
      RUNNING.forEach(process -> end(process.toHandle()));
    }
  }

  /**
   * nvcc leaves its children running when it is killed. The parent goes first, so that it starts no
   * more.
   */
  private static void end(ProcessHandle process) {
    List<ProcessHandle> children = process.children().toList();
    process.destroyForcibly();
    children.forEach(LocalProcessRunner::end);
  }
}
