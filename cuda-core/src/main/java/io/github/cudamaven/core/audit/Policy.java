package io.github.cudamaven.core.audit;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.loader.format.Version;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the user allows and demands.
 *
 * @param provided libraries that users' machines are declared to have
 */
public record Policy(
    Set<Rule> allowed, @Nullable Version maxGlibc, List<String> provided, long maxJarSize) {
  public static Policy from(Configuration configuration) {
    Set<Rule> allowed = new TreeSet<>();
    configuration
        .words(Option.ALLOW)
        .forEach(rule -> allowed.add(UserInput.choice(Rule.class, rule, Option.ALLOW)));
    String size = configuration.optional(Option.MAX_JAR_SIZE);
    return new Policy(
        allowed,
        glibc(configuration.optional(Option.MAX_GLIBC)),
        configuration.words(Option.PROVIDED_LIBRARIES),
        size == null ? Long.MAX_VALUE : UserInput.size(size, Option.MAX_JAR_SIZE));
  }

  private static @Nullable Version glibc(@Nullable String typed) {
    if (typed == null) {
      return null;
    }
    Matcher number =
        Pattern.compile("(?i)(?:glibc|manylinux)?[ _-]?2[._](\\d{1,3})(?:\\.\\d+)?").matcher(typed);
    if (!number.matches()) {
      throw Option.MAX_GLIBC.invalid(typed, "Give a glibc version such as 2.17 or 2.28.");
    }
    return Version.parse("2." + number.group(1));
  }
}
