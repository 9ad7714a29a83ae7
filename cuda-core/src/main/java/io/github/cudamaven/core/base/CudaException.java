package io.github.cudamaven.core.base;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Collection;

/**
 * A failure that the user can fix. Its message names the cause and the fix, and needs no stack
 * trace.
 */
public final class CudaException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CudaException(String message) {
    super(message);
  }

  public CudaException(String message, Throwable cause) {
    super(message, cause);
  }

  public CudaException(String heading, Collection<?> details, String fix) {
    this(
        heading
            + details.stream()
                .map(detail -> "\n  " + detail.toString().replace("\n", "\n  "))
                .collect(joining())
            + (fix.isEmpty() ? "" : "\n" + fix));
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** For a value that the user gave, and that cannot be used. */
  public static CudaException invalid(String what, String typed, String fix) {
    return new CudaException(what + " cannot be '" + typed.strip() + "'. " + fix);
  }

  /** Formats the message as {@link String#format} does. */
  @FormatMethod
  public static CudaException of(String format, Object... values) {
    return new CudaException(String.format(format, values));
  }
}
