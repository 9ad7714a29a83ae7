package io.github.cudamaven.core.testing;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.testing.TestResult.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs test programs one at a time, as they share a GPU. A sanitizer's run is a second one, which
 * can only make the result worse: the tool exits with 0 for a program that fails before its first
 * CUDA call.
 */
public record TestRunner(Machine machine, @Nullable Sanitizer sanitizer) {
  public TestResult run(String name, Path program, Path folder, List<Path> libraryFolders) {
    List<String> command = List.of(program.toString());
    long start = System.nanoTime();
    ProcessResult alone = start(command, folder, libraryFolders);
    TestResult result = TestResult.of(name, alone, secondsSince(start));
    if (sanitizer == null || result.outcome() == Outcome.SKIPPED) {
      return result;
    }
    ProcessResult watched = start(sanitizer.watching(command), folder, libraryFolders);
    return sanitizer
        .failure(name, watched, secondsSince(start))
        .orElse(result.unlessFailedIn(List.of(TestResult.of(name, watched, secondsSince(start)))));
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  /** Runs all the tests of a CMake build folder. A sanitizer watches them all at once. */
  public List<TestResult> runCtest(Path ctest, Path build, List<Path> libraryFolders) {
    List<String> command = new ArrayList<>(List.of(ctest.toString(), "-T", "Test"));
    command.addAll(List.of("--no-compress-output", "--test-output-size-failed", "1000000"));
    Path reports = build.resolve("Testing");
    Disk.delete(reports);
    ProcessResult alone = start(command, build, libraryFolders);
    List<TestResult> results = reportsIn(reports, alone, "CTest failed:");
    if (sanitizer == null || results.isEmpty()) {
      return results;
    }
    Disk.delete(reports);
    ProcessResult watched = start(sanitizer.watching(command), build, libraryFolders);
    List<TestResult> second = reportsIn(reports, watched, "CTest failed under compute-sanitizer:");
    return Stream.concat(
            results.stream().map(result -> result.unlessFailedIn(second)),
            sanitizer.failure("compute-sanitizer", Sanitizer.ownLines(watched), 0).stream())
        .toList();
  }

  /** A run that fails and reports no test is an error, with this heading. */
  private static List<TestResult> reportsIn(Path folder, ProcessResult run, String heading) {
    List<TestResult> results =
        Disk.files(folder).stream()
            .filter(file -> file.endsWith("Test.xml"))
            .flatMap(file -> CtestReport.read(file).stream())
            .toList();
    if (results.isEmpty() && !run.succeeded()) {
      throw new CudaException(heading, run.tail(20), "");
    }
    return results;
  }

  private ProcessResult start(List<String> command, Path folder, List<Path> libraryFolders) {
    Host host = machine.host();
    Map<String, String> environment =
        host.isWindows() ? new TreeMap<>(String.CASE_INSENSITIVE_ORDER) : new TreeMap<>();
    environment.putAll(host.environment());
    String unix = host.platform().isMac() ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
    String variable = host.isWindows() ? "PATH" : unix;
    // The stubs would take the place of the real driver.
    String path =
        libraryFolders.stream()
            .filter(each -> !each.endsWith("stubs"))
            .distinct()
            .map(Path::toString)
            .collect(joining(host.pathSeparator()));
    if (!path.isEmpty()) {
      environment.merge(variable, path, (old, own) -> own + host.pathSeparator() + old);
    }
    machine.log().debug(String.join(" ", command));
    return machine.runner().run(new Command(command, folder, environment));
  }
}
