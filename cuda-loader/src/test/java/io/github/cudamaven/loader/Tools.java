package io.github.cudamaven.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;

/** Finds and runs real tools. A test that lacks one is skipped; with CI=true it fails. */
final class Tools {
  static final Path FOLDER =
      Path.of(
          System.getenv()
              .getOrDefault(
                  "CUDA_MAVEN_TEST_TOOLS",
                  System.getProperty("user.home") + "/.cache/cuda-maven-test-tools"));

  /** How a program ended, and all that it printed. */
  record Result(int status, String output) {}

  private Tools() {}

  /** A path under the tools folder, or an absolute one. */
  static Path installed(String path) {
    Path tool = FOLDER.resolve(path);
    String reason = path + " is missing: run .ci/install-tools";
    if ("true".equals(System.getenv("CI"))) {
      assertThat(tool).as(reason).exists();
    }
    Assumptions.assumeTrue(Files.exists(tool), reason);
    return tool;
  }

  static Path toolkit(String version) {
    return installed("cuda-" + version);
  }

  static Process start(Map<String, String> environment, List<?> command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command.stream().map(Object::toString).toList())
            .redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder.start();
  }

  static Result run(Map<String, String> environment, List<?> command) throws IOException {
    Process process = start(environment, command);
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Result(process.onExit().join().exitValue(), output.strip());
  }

  /** The output of a command that must succeed. */
  static String exec(Object... command) throws IOException {
    Result result = run(Map.of("PATH", "/usr/bin:/bin"), Arrays.asList(command));
    assertThat(result.status()).as(result.output()).isZero();
    return result.output();
  }

  static Path write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  /**
   * Another process writes it. A child that a concurrent test starts would inherit the open file
   * for a moment, and Linux refuses to run a file that is open for writing.
   */
  static Path script(Path file, String body) throws IOException {
    Files.createDirectories(file.getParent());
    exec("sh", "-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\" && chmod +x \"$0\"", file, body);
    return file;
  }

  /**
   * Compiles a shared library whose SONAME is its file name. The suffix of the source tells its
   * language, and the options follow it.
   */
  static Path sharedLibrary(Path file, String suffix, String source, Object... options)
      throws IOException {
    List<Object> command =
        new ArrayList<>(
            List.of(
                installed("/usr/bin/gcc"),
                "-shared",
                "-fPIC",
                "-Wl,-soname," + file.getFileName(),
                "-Wl,--enable-new-dtags,-rpath,$ORIGIN",
                "-o",
                file,
                write(file.resolveSibling(file.getFileName() + suffix), source)));
    command.addAll(List.of(options));
    exec(command.toArray());
    return file;
  }
}
