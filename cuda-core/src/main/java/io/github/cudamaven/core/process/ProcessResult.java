package io.github.cudamaven.core.process;

import java.util.List;

/** How a program ended, and what it wrote to both streams. */
public record ProcessResult(int status, String output) {
  public boolean succeeded() {
    return status == 0;
  }

  /** The last lines, where tools say what went wrong. */
  public List<String> tail(int count) {
    List<String> lines = output.lines().filter(line -> !line.isBlank()).toList();
    return lines.subList(Math.max(0, lines.size() - count), lines.size());
  }
}
