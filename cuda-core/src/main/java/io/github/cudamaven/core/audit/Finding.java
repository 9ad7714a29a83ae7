package io.github.cudamaven.core.audit;

/** A rule that fired. The message has the rule's name, the evidence and the fix. */
public record Finding(Rule rule, Severity severity, String message) {
  /** An error fails the goal. */
  public enum Severity {
    ERROR,
    WARNING
  }

  public boolean isError() {
    return severity == Severity.ERROR;
  }
}
