package io.github.cudamaven.core.release;

import io.github.cudamaven.core.base.Option;

/**
 * One way in which a natives jar is not what this checkout would build.
 *
 * @param subject the file, option or class by which a waiver names it
 * @param certain false if it only could not be checked, or may do no harm
 */
record Difference(String subject, String text, boolean certain) {
  Difference(String subject, String text) {
    this(subject, text, true);
  }

  static Difference in(Option option, String text) {
    return new Difference(option.identifier(), option.element() + text);
  }
}
