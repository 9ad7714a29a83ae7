package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.loader.format.Version;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One item of {@code cudaVersion}: no CUDA, any version, or those that start with a prefix. */
public record VersionRequest(boolean cpuOnly, @Nullable Version prefix) {
  public static final VersionRequest ANY = new VersionRequest(false, null);

  /** Quicker than a record's equals, which is slow to link in a cold JVM. */
  public boolean isAny() {
    return !cpuOnly && prefix == null;
  }

  /** No version at all means any. */
  public static List<VersionRequest> parse(List<String> typed) {
    List<VersionRequest> requests =
        UserInput.words(typed).stream()
            .filter(word -> !word.equalsIgnoreCase("cuda"))
            .map(VersionRequest::parseOne)
            .toList();
    return requests.isEmpty() ? List.of(ANY) : requests;
  }

  private static VersionRequest parseOne(String word) {
    String text = word.toLowerCase(Locale.ROOT);
    if (text.equals("none") || text.equals("cpu")) {
      return new VersionRequest(true, null);
    }
    if (text.equals("any") || text.equals("auto")) {
      return ANY;
    }
    // A third number is dropped: release 12.6.0 has nvcc 12.6.20, and patch levels mix freely.
    Matcher version =
        Pattern.compile("(?:cuda-?|v)?(\\d{1,2}(?:\\.\\d{1,2})?)(?:\\.\\d+|\\.x|\\.\\*)?")
            .matcher(text);
    if (!version.matches()) {
      throw Option.CUDA_VERSION.invalid(
          word,
          "Give a version such as 12 or 12.6, any for the first toolkit found, none for a CPU-only"
              + " build, or auto for whatever this machine can build.");
    }
    return new VersionRequest(false, Version.parse(version.group(1)));
  }

  public boolean accepts(Version version) {
    return !cpuOnly && (prefix == null || version.startsWith(prefix));
  }

  @Override
  public String toString() {
    return cpuOnly ? "none" : Objects.toString(prefix, "any");
  }
}
