package io.github.cudamaven.loader.nvidia;

import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import io.github.cudamaven.loader.library.SystemSearch;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs NVIDIA's nvidia-smi. */
final class NvidiaSmi {
  private static final int TIMEOUT_SECONDS = 30;

  /** What {@link #run} returns if nvidia-smi does not end. */
  static final String NO_ANSWER = "no answer within " + TIMEOUT_SECONDS + " s";

  // WSL leaves the first off root's PATH, and a Jetson the second off other users'.
  private static final String[] FOLDERS = {"usr/lib/wsl/lib", "usr/sbin"};

  private final File root;
  private final Map<String, String> environment;

  NvidiaSmi(File root, Map<String, String> environment) {
    this.root = root;
    this.environment = environment;
  }

  /** A line for each GPU, in the order of the PCI bus. */
  String query(String fields) {
    return run("--query-gpu=" + fields, "--format=csv,noheader");
  }

  /** Its output; empty if it cannot be run. */
  String run(String... arguments) {
    String program = program();
    if (program == null) {
      return "";
    }
    List<String> command = new ArrayList<>(Arrays.asList(arguments));
    command.add(0, program);
    try {
      // The answer is far smaller than a pipe's buffer, so waiting before reading cannot block.
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      try (InputStream output = process.getInputStream()) {
        return ends(process) ? Streams.text(output) : NO_ANSWER;
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException notInstalled) {
      return "";
    }
  }

  /** The answer is kept for the JVM's life, so an interrupt must not pass for having no GPU. */
  private static boolean ends(Process process) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private @Nullable String program() {
    if (File.separatorChar != '/') {
      // Windows searches System32, where the driver puts it.
      return "nvidia-smi";
    }
    List<File> folders = SystemSearch.folders(environment.getOrDefault("PATH", "/usr/bin"));
    for (String folder : FOLDERS) {
      folders.add(new File(root, folder));
    }
    for (File folder : folders) {
      if (new File(folder, "nvidia-smi").canExecute()) {
        return new File(folder, "nvidia-smi").getPath();
      }
    }
    return null;
  }
}
