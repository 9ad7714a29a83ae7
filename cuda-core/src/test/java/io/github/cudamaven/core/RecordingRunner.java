package io.github.cudamaven.core;

import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.process.ProcessRunner;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Notes each command of a workspace, and has its runner run it. */
record RecordingRunner(Workspace space) implements ProcessRunner {
  @Override
  public ProcessResult run(Command command) {
    space.commands.add(command.arguments());
    return space.runner.run(quicker(command));
  }

  @Override
  public ProcessResult run(Command command, Consumer<String> lines) {
    space.commands.add(command.arguments());
    return space.runner.run(quicker(command), lines);
  }

  /**
   * nvcc includes cmath in every file, and spends a third of its time on C++17's special functions
   * there, which no test uses. Their header's guard leaves them out.
   */
  private static Command quicker(Command command) {
    if (!command.arguments().get(0).matches(".*/(nvcc|cmake)")) {
      return command;
    }
    Map<String, String> environment = new HashMap<>(command.environment());
    environment.putIfAbsent("NVCC_APPEND_FLAGS", "-D_GLIBCXX_BITS_SPECFUN_H");
    return new Command(command.arguments(), command.directory(), environment, command.output());
  }
}
