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
    return new Label(
        text,
        platform.find() ? system(platform.group(1)) + "-" + machine(platform.group(2)) : null,
        !flavor.matches()
            ? null
            : flavor.group(1) == null
                ? Integer.valueOf(Variant.CPU)
                : Integer.valueOf(flavor.group(1)));
  }

  private static String system(String name) {
    return name.equals("linux") ? name : name.startsWith("win") ? "windows" : "apple";
  }

  private static String machine(String name) {
    return name.startsWith("ppc")
        ? "ppc64le"
        : name.startsWith("ar") || name.startsWith("aa") ? "aarch64" : "x86_64";
  }
}
