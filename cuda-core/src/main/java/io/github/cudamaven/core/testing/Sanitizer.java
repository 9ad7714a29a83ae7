package io.github.cudamaven.core.testing;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.testing.TestResult.Outcome;
import io.github.cudamaven.core.toolkit.Toolkit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One tool of NVIDIA's compute-sanitizer. */
public record Sanitizer(Path program, Tool tool) {
  /** The exit code if the tool found errors, however the program ended. */
  private static final int FOUND_ERRORS = 86;

  /** What it looks for. */
  public enum Tool {
    MEMCHECK,
    RACECHECK,
    INITCHECK,
    SYNCCHECK
  }

  public static Sanitizer find(Tool tool, Toolkit toolkit, Host host) {
    List<Path> folders =
        List.of(toolkit.home().resolve("compute-sanitizer"), toolkit.home().resolve("bin"));
    Optional<Path> program =
        Disk.find(folders, host.executable("compute-sanitizer"))
            .or(() -> host.which("compute-sanitizer"));
    if (program.isEmpty()) {
      throw CudaException.of(
          "%s needs compute-sanitizer, which is neither in %s nor on PATH. Install the package"
              + " cuda-sanitizer-%s from NVIDIA, or cuda-sanitizer-api from conda-forge.",
          Option.SANITIZE, toolkit.home(), toolkit.packageSuffix());
    }
    return new Sanitizer(program.get(), tool);
  }

  /** A test that makes no CUDA call is no error. */
  List<String> watching(List<String> command) {
    List<String> line =
        new ArrayList<>(List.of(program.toString(), "--tool", UserInput.label(tool)));
    line.addAll(List.of("--error-exitcode", Integer.toString(FOUND_ERRORS)));
    line.addAll(List.of("--require-cuda-init", "no", "--target-processes", "all"));
    line.addAll(command);
    return line;
  }

  /** Empty if it found nothing. */
  Optional<TestResult> failure(String name, ProcessResult run, double seconds) {
    String verdict = "compute-sanitizer's " + UserInput.label(tool) + " found errors";
    return run.status() == FOUND_ERRORS
        ? Optional.of(new TestResult(name, Outcome.FAILED, verdict, run.output(), seconds))
        : Optional.empty();
  }

  /** A run without what the program itself printed. */
  static ProcessResult ownLines(ProcessResult run) {
    return new ProcessResult(
        run.status(),
        run.output().lines().filter(line -> line.startsWith("=========")).collect(joining("\n")));
  }
}
