package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Keys;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A source file with its includes flattened into one text, for NVRTC or OpenCL. */
public final class KernelSource {
  // EDG's "file(12): error" and clang's "file:12:3: error", or PoCL's "error: file:12:3: ...".
  private static final Pattern POSITION =
      Pattern.compile(
          "(?m)^((?:(?:fatal error|error|warning|note): )?)\"?((?:[A-Za-z]:)?[^:\"\\r"
              + "\\n"
              + "]*?)(?:\\((\\d{1,9})\\)(?=:| ?:)|:(\\d{1,9})(?=:)|\", line (\\d{1,9})(?=:))");
  private static final String[] FORMS = {"%s(%s)", "%s:%s", "\"%s\", line %s"};
  private static final Pattern COMPILER_HEADER =
      Pattern.compile(
          "(?i).*\\.(h|hh|hpp|hxx|cuh|inl|inc)|.*[/\\\\]include[/\\\\].*|<(built-in|command"
              + " line|scratch space)>|\\s.*");

  private final String text;
  private final Fields map;
  private final TreeMap<Integer, String[]> runs = new TreeMap<>();

  KernelSource(String text, Fields map) {
    this.text = text;
    this.map = map;
    for (String run : map.list(Keys.RUNS)) {
      String[] parts = run.split(":");
      runs.put(Integer.valueOf(parts[0]), parts);
    }
  }

  /** Returns the text to compile. Macros are not expanded, so {@code -D} options still apply. */
  public String text() {
    return text;
  }

  /**
   * Returns a compiler's log with positions in {@link #text()} turned into the original files and
   * lines. Columns need no change. Other lines, and positions in the compiler's own headers, stay
   * as they are.
   */
  public String mapLog(String log) {
    // The text has no #line directive, so it does not matter whether the compiler honours them.
    StringBuffer mapped = new StringBuffer();
    Matcher position = POSITION.matcher(log);
    while (position.find()) {
      // The line number is in one of three groups, by the form of the position.
      int form = 3;
      while (position.group(form) == null) {
        form++;
      }
      int line = Integer.parseInt(position.group(form));
      Map.Entry<Integer, String[]> run = runs.floorEntry(line);
      if (run != null
          && line <= Integer.parseInt(map.get(Keys.LINES))
          && isDiagnostic(position, log)) {
        String file = map.get(Keys.FILE + run.getValue()[1]);
        int original = Integer.parseInt(run.getValue()[2]) + line - run.getKey();
        String place = String.format(FORMS[form - 3], file, Integer.toString(original));
        position.appendReplacement(mapped, Matcher.quoteReplacement(position.group(1) + place));
      }
    }
    return position.appendTail(mapped).toString();
  }

  private static boolean isDiagnostic(Matcher position, String log) {
    Pattern severity =
        Pattern.compile("(:\\d+)? ?: *(catastrophic |fatal )?(error|warning|note|remark)");
    boolean labelled =
        !position.group(1).isEmpty()
            || severity.matcher(log).region(position.end(), log.length()).lookingAt();
    return labelled && !COMPILER_HEADER.matcher(position.group(2)).matches();
  }

  @Override
  public String toString() {
    return text;
  }
}
