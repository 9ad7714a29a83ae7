package io.github.cudamaven.core.process;

/** Runs a command to its end. Interrupting the calling thread ends the program and its children. */
@FunctionalInterface
public interface ProcessRunner {
  ProcessResult run(Command command);
}
