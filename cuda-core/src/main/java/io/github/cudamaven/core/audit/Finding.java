package io.github.cudamaven.core.audit;

/**
 * A rule that fired, as reports show it. The message has the rule's name, the evidence and the fix.
 */
public record Finding(String rule, String severity, String message) {
  public boolean isError() {
    return severity.equals("error");
  }
}
