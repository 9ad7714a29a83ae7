package io.github.cudamaven.core.inputs;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a source looks up without any tool reporting it. A compiler lists the headers that it
 * read, but not those that __has_include asked for.
 */
final class HiddenLookups {
  /** Stands for a name that macros compute, which may be any file on the search path. */
  static final String ANY_FILE = "*";

  /** Says that the source may embed a file, which only the assembler knows. */
  static final String EMBEDS = "?";

  /** Says that the source uses the time of its compile, which is another one in each build. */
  static final String CLOCK = "!";

  private static final Pattern TIME_MACRO = Pattern.compile("\\b__(DATE|TIME|TIMESTAMP)__\\b");

  // Libraries wrap the operator in macros such as FMT_HAS_INCLUDE, which count as the operator.
  private static final String OPERATOR = "\\b\\w*(?:has_include|HAS_INCLUDE|has_embed)\\w*";
  private static final Pattern USE =
      Pattern.compile(OPERATOR + "\\s*\\(\\s*(?:<([^>]+)>|\"([^\"]+)\"|(\\w+)\\s*\\))?");
  private static final Pattern ALIAS =
      Pattern.compile("(?<!defined[ (]{1,3})\\b__has_(include|embed)\\w*+(?!\\s*\\()");
  private static final Pattern DEFINITION = Pattern.compile("(?s)(\\w+)(?:\\(([^)]*)\\))?(.*)");
  private static final Pattern DIRECTIVE = Pattern.compile("(?i)\\.incbin|\\.include[\\s\"]");

  private HiddenLookups() {}

  /** The lookups of a source's text. With no {@code file}, as for an option, it is not parsed. */
  static Set<String> in(String text, @Nullable Path file) {
    Set<String> lookups = new TreeSet<>();
    if (text.contains("has_include")
        || text.contains("HAS_INCLUDE")
        || text.contains("has_embed")) {
      lookups.addAll(file == null ? Set.of(ANY_FILE) : askedBy(file));
    }
    if (text.contains("incbin")
        || ((text.contains(".inc") || text.contains(".INC")) && DIRECTIVE.matcher(text).find())) {
      lookups.add(EMBEDS);
    }
    if ((text.contains("__DATE__") || text.contains("__TIME"))
        && (file == null
            || SourceLines.read(file).lines().stream()
                .anyMatch(line -> TIME_MACRO.matcher(line.operand()).find()))) {
      lookups.add(CLOCK);
    }
    return lookups;
  }

  /** The names that a source asks for, with {@link #ANY_FILE} if it computes one. */
  private static Set<String> askedBy(Path file) {
    Set<String> names = new TreeSet<>();
    for (SourceLines.Line line : SourceLines.read(file).lines()) {
      Matcher definition = DEFINITION.matcher(line.operand());
      if (line.directive().matches("if|elif")) {
        addUses(line.operand(), List.of(), false, names);
      } else if (line.directive().equals("define") && definition.matches()) {
        boolean wrapper = definition.group(1).matches(OPERATOR);
        addUses(
            definition.group(3),
            List.of(Objects.toString(definition.group(2), "").split("[\\s,]+")),
            wrapper,
            names);
        if (!wrapper && ALIAS.matcher(definition.group(3)).find()) {
          names.add(ANY_FILE);
        }
      }
    }
    return names;
  }

  private static void addUses(
      String code, List<String> parameters, boolean wrapper, Set<String> names) {
    for (Matcher use = USE.matcher(code); use.find(); ) {
      String angled = use.group(1);
      if (use.group(2) != null) {
        names.add(use.group(2));
      } else if (angled != null
          && Collections.disjoint(parameters, List.of(angled.split("\\W+")))) {
        names.add(angled);
      } else if (!wrapper || use.group(3) == null || !parameters.contains(use.group(3))) {
        names.add(ANY_FILE);
      }
    }
  }
}
