package io.github.cudamaven.core.base;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.codehaus.plexus.util.cli.CommandLineUtils;
import org.jspecify.annotations.Nullable;

/** Reads parameter values as people type them. */
public final class UserInput {
  private static final int MAX_COMMAS = 3;

  // White space before a flag, and not inside double quotes; or a line break.
  private static final Pattern NEXT_OPTION =
      Pattern.compile("\"[^\"\\r\\n]*\"|(\\s+(?=--?[\\w#])|\\s*\\R\\s*)");

  private UserInput() {}

  /** Splits at commas, semicolons and white space, dropping repeats. */
  public static List<String> words(@Nullable List<String> values) {
    return split(values, "[,;\\s\\u00a0]+");
  }

  /** Splits at commas and line breaks only, as paths may hold spaces. */
  public static List<String> paths(@Nullable List<String> values) {
    return split(values, "[,\\r\\n]+");
  }

  /** The same, but a comma stays where it is part of the name of a file that exists. */
  public static List<String> paths(List<String> values, Path folder) {
    List<String> pieces =
        values.stream().flatMap(value -> Arrays.stream(value.split("[,\\r\\n]"))).toList();
    List<String> paths = new ArrayList<>();
    for (int first = 0; first < pieces.size(); first++) {
      String path = pieces.get(first);
      for (int last = first + 1; last < pieces.size() && last <= first + MAX_COMMAS; last++) {
        // Maven trims the pieces of a list that it has split.
        for (String comma : List.of(",", ", ")) {
          String joined = unquoted(String.join(comma, pieces.subList(first, last + 1)));
          if (last > first && Disk.named(folder, joined).filter(Disk::exists).isPresent()) {
            path = joined;
            first = last;
          }
        }
      }
      paths.add(unquoted(path));
    }
    return paths.stream().filter(path -> !path.isEmpty()).distinct().toList();
  }

  private static List<String> split(@Nullable List<String> values, String separator) {
    return values == null
        ? List.of()
        : values.stream()
            .filter(Objects::nonNull)
            .flatMap(value -> Arrays.stream(value.split(separator)))
            .map(UserInput::unquoted)
            .filter(word -> !word.isEmpty())
            .distinct()
            .toList();
  }

  /**
   * Splits {@code -Xptxas -v} into two arguments, but keeps {@code -I/OneDrive - Corp} and {@code
   * -DA="x -y"} whole.
   */
  public static List<String> options(List<String> values) {
    List<String> arguments = new ArrayList<>();
    for (String value : values) {
      String marked =
          NEXT_OPTION
              .matcher(value.strip())
              .replaceAll(match -> match.group(1) == null ? "$0" : "\n");
      for (String option : marked.split("\n")) {
        String[] pair = option.split("\\s+", 2);
        arguments.addAll(
            pair[0].matches("(?!-[IL].)-+[A-Za-z][A-Za-z-]*") ? List.of(pair) : List.of(option));
      }
    }
    arguments.removeIf(String::isEmpty);
    return arguments;
  }

  public static String unquoted(String value) {
    return value.strip().replaceAll("^[\"']|[\"']$", "").strip();
  }

  /** Null for a value that was left blank. */
  public static @Nullable String optional(@Nullable String value) {
    return value == null || value.isBlank() ? null : unquoted(value);
  }

  /** How an enum constant is written in options and reports. */
  public static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static <E extends Enum<E>> E choice(Class<E> type, String typed, Option option) {
    String wanted = unquoted(typed).replaceAll("[-_]", "");
    for (E choice : type.getEnumConstants()) {
      if (choice.name().replace("_", "").equalsIgnoreCase(wanted)) {
        return choice;
      }
    }
    String choices =
        Arrays.stream(type.getEnumConstants()).map(UserInput::label).collect(joining(", "));
    throw option.invalid(typed, "Choose from: " + choices + ".");
  }

  /** Reads 500, 200MB or 1.5 GiB as bytes; a bare number is megabytes. */
  public static long size(String typed, Option option) {
    Matcher size =
        Pattern.compile("(?i)(\\d+(?:\\.\\d+)?)\\s*(?:([kmg])(i?)b?)?").matcher(typed.strip());
    if (!size.matches()) {
      throw option.invalid(typed, "Give a size such as 500MB or 5GB.");
    }
    int power =
        size.group(2) == null ? 2 : 1 + "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT));
    return (long)
        (Double.parseDouble(size.group(1))
            * Math.pow(size.group(3) == null || size.group(3).isEmpty() ? 1000 : 1024, power));
  }

  /** Tells a path from a bare name. */
  public static boolean isPath(String value) {
    return value.contains("/") || value.contains("\\");
  }

  /** Splits a command line at white space outside quotes. Backslashes stay, as in Windows paths. */
  public static List<String> shellWords(String line) {
    try {
      return List.of(CommandLineUtils.translateCommandline(line));
    } catch (Exception unbalanced) {
      throw new CudaException("A quote is not closed in: " + line.strip(), unbalanced);
    }
  }
}
