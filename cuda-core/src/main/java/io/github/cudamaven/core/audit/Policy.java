package io.github.cudamaven.core.audit;

import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.loader.format.Version;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the user allows and demands.
 *
 * @param provided libraries that users' machines are declared to have
 */
public record Policy(
    Set<Rule> allowed, @Nullable Version maxGlibc, List<String> provided, long maxJarSize) {
  public static Policy parse(
      @Nullable List<String> allow,
      @Nullable String maxGlibc,
      @Nullable List<String> provided,
      @Nullable String maxJarSize) {
    String glibc = UserInput.optional(maxGlibc);
    Matcher number =
        Pattern.compile("(?i)(?:glibc|manylinux)?[ _-]?(2)[._](\\d{1,3})(?:\\.\\d+)?")
            .matcher(Objects.toString(glibc, ""));
    if (glibc != null && !number.matches()) {
      throw UserInput.invalid(
          UserInput.parameter("maxGlibc", "maxGlibc"),
          glibc,
          "Give a glibc version such as 2.17 or 2.28.");
    }
    String size = UserInput.optional(maxJarSize);
    return new Policy(
        UserInput.words(allow).stream()
            .map(rule -> UserInput.choice(Rule.class, rule, UserInput.parameter("allow", "allow")))
            .collect(Collectors.toCollection(TreeSet::new)),
        glibc == null ? null : Version.parse(number.group(1) + "." + number.group(2)),
        UserInput.words(provided),
        size == null
            ? Long.MAX_VALUE
            : UserInput.size(size, UserInput.parameter("maxJarSize", "maxJarSize")));
  }
}
