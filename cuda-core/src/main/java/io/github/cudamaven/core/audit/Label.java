package io.github.cudamaven.core.audit;

import io.github.cudamaven.loader.format.Variant;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a classifier or a jar's name claims. A major of zero claims that there is no CUDA. */
public record Label(String text, @Nullable String platform, @Nullable Integer cudaMajor) {
  private static final Pattern PLATFORM =
      Pattern.compile(
          "(?:^|[-_.])(linux|windows|win|apple|macosx|macos|osx)[-_](x86[-_]64|amd64|x64|aarch_?64|arm64|ppc64le|ppc_64)(?=$|[-_.])");
  private static final Pattern FLAVOR =
      Pattern.compile(
          "(?:^|.*-)(?:cuda-?([12]\\d|[89])(?:[-.]\\d)?|cpu)(?:-[a-z][a-z0-9_]*){0,2}(?:\\.jar)?$");

  public static Label parse(String text) {
    String name = text.toLowerCase(Locale.ROOT);
    Matcher platform = PLATFORM.matcher(name);
    // The last match, as an artifactId may end in -cuda before a version.
    Matcher flavor = FLAVOR.matcher(name);
    Integer major = null;
    if (flavor.matches()) {
      major = flavor.group(1) == null ? Variant.CPU : Integer.parseInt(flavor.group(1));
    }
    return new Label(
        text,
        platform.find() ? system(platform.group(1)) + "-" + machine(platform.group(2)) : null,
        major);
  }

  private static String system(String name) {
    return switch (name) {
      case "linux" -> name;
      case "win", "windows" -> "windows";
      default -> "apple";
    };
  }

  private static String machine(String name) {
    return switch (name.substring(0, 2)) {
      case "pp" -> "ppc64le";
      case "ar", "aa" -> "aarch64";
      default -> "x86_64";
    };
  }
}
