package io.github.cudamaven.core.release;

import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import java.util.Locale;

/** Reads the classifiers that a release must have. */
final class Classifiers {
  private Classifiers() {}

  /**
   * Linux-amd64-CUDA12 becomes linux-x86_64-cuda12. A classifier of another form is the project's
   * own, and stays.
   */
  static String canonical(String typed) {
    String text = typed.toLowerCase(Locale.ROOT);
    boolean ours =
        text.matches("(.*-)?(cpu|cuda\\d{1,2})")
            && (!text.contains("-")
                || Platform.find(text.substring(0, text.lastIndexOf('-'))) != null);
    return ours ? Variant.parse(text).toString() : typed;
  }
}
