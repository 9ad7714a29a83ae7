package io.github.cudamaven.loader.library;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Bytes that break their format. Whoever opened the file adds its name. */
public final class MalformedException extends UncheckedIOException {
  private static final long serialVersionUID = 1L;

  public MalformedException(String message) {
    super(message, new IOException(message));
  }
}
