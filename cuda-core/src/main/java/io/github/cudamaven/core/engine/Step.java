package io.github.cudamaven.core.engine;

import io.github.cudamaven.core.process.ProcessResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * One call of a compiler or linker. Paths are relative to the project wherever they can be, so that
 * checkouts share results.
 *
 * @param inputs the files named on the command line, the source first
 * @param searchFolders the project's folders in which a new file could shadow one that was used
 * @param settings what else decides the result, each under the name by which a rebuild reports it
 * @param discovery tells from a finished call which other files it read
 */
public record Step(
    String label,
    Tool tool,
    List<String> arguments,
    List<String> inputs,
    List<String> outputs,
    List<String> searchFolders,
    Map<String, String> settings,
    Function<ProcessResult, List<String>> discovery) {
  /**
   * A program, and how to call it.
   *
   * @param threads how many threads it can use
   * @param threadOption the option that takes their number; empty if it uses only one
   * @param seconds guesses its CPU time for a source
   */
  public record Tool(
      String program,
      List<String> launcher,
      Map<String, String> environment,
      int threads,
      String threadOption,
      ToDoubleFunction<Path> seconds) {}

  String id() {
    return outputs.get(0);
  }

  /**
   * Neither the launcher nor the thread count changes the result. A launcher would hash the count,
   * so it gets none.
   */
  List<String> commandLine(int threads) {
    List<String> line = new ArrayList<>(tool.launcher());
    line.add(tool.program());
    if (threads > 1) {
      line.addAll(List.of(tool.threadOption(), Integer.toString(threads)));
    }
    line.addAll(arguments);
    return line;
  }

  int maxThreads() {
    return tool.launcher().isEmpty() ? tool.threads() : 1;
  }
}
