package io.github.cudamaven.loader;

import java.util.Collection;
import java.util.LinkedHashSet;

/**
 * Why something cannot be loaded. Its text has the cause, the fix, and a line for each thing tried.
 */
final class Refusal extends UnsatisfiedLinkError {
  private static final long serialVersionUID = 1L;

  final String why;
  final String fix;
  final LinkedHashSet<String> tried = new LinkedHashSet<>();

  /** Goes between the name and the cause. */
  String context = ": ";

  /** {@code why} is a clause, and {@code fix} a sentence. */
  Refusal(String why, String fix) {
    this.why = oneLine(why).replaceFirst("\\.$", "");
    this.fix = oneLine(fix);
  }

  /** Gives a failure of the system or of the JVM this form. */
  static Refusal of(Throwable failure, String fix) {
    if (failure instanceof Refusal) {
      return (Refusal) failure;
    }
    String message = failure.getMessage();
    Refusal refusal = new Refusal(message == null ? failure.toString() : message, fix);
    refusal.initCause(failure);
    return refusal;
  }

  private static String oneLine(String text) {
    return text.trim().replaceAll("\\s*\n\\s*", " ");
  }

  Refusal after(Collection<String> lines) {
    for (String line : lines) {
      tried.add(oneLine(line));
    }
    return this;
  }

  /** Continues a line that names what was to be loaded. */
  @Override
  public String getMessage() {
    StringBuilder text = new StringBuilder(context + why + ".\n" + fix);
    for (String line : tried) {
      text.append("\n  ").append(line);
    }
    return text.toString();
  }

  /** The error that a caller gets. */
  UnsatisfiedLinkError about(String name) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError("Cannot load " + name + getMessage());
    error.initCause(getCause());
    return error;
  }
}
