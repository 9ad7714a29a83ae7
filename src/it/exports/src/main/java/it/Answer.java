package it;

/** The native method of this project. */
public final class Answer {
  static native int value();
}
