package io.github.cudamaven.core.inputs;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells whether macros can put a word together that no text shows, as CAT(__DA, TE__) does. It
 * expands no macro: whatever they do, the word can come only from tokens that are parts of it, and
 * that stand in directives or in the arguments of one call.
 */
final class Fragments {
  private static final List<String> FOR_PREPROCESSOR =
      List.of("__has_include", "__has_embed", "__DATE__", "__TIME__", "__TIMESTAMP__");
  private static final List<String> FOR_ASSEMBLER = List.of(".incbin", ".include");
  // ^ and $ mark the ends of a word, here and in a part that can stand only there.
  private static final String WORDS = marked(FOR_PREPROCESSOR) + marked(FOR_ASSEMBLER);
  private static final String WORDS_IN_STRINGS = marked(FOR_ASSEMBLER);
  private static final Set<String> RAW_PREFIXES = Set.of("R", "LR", "uR", "UR", "u8R");
  private static final Pattern EXPANDED =
      Pattern.compile("#\\s*(?:define\\s+\\w+(?:\\(([^)\\n]*)\\))?|(?:el)?if\\b)");
  private static final Pattern NUMBER = Pattern.compile("x\\p{XDigit}{2}|[0-7]{2,3}");
  private static final String DIRECTIVES = "# ";
  // Nothing can be joined to a token on a side where one of these stands.
  private static final String OPERATORS = "=+-*<>[]{};:&|!?%^~.";

  private final String text;
  private final Set<String> inDirectives = new TreeSet<>();
  private final Set<String> inCall = new TreeSet<>();
  private final Set<String> lists = new TreeSet<>();
  private List<String> parameters = List.of();
  private boolean directive;
  private boolean raw;
  private int depth;
  private int stringEnd;
  private char before = '\n';

  private Fragments(String text) {
    this.text = text;
  }

  private static String marked(List<String> words) {
    return "^" + String.join("$^", words) + "$";
  }

  /** The parts in a source whose continued lines are joined, as one list for each place. */
  static List<String> in(String text) {
    Fragments found = new Fragments(text + "\n\n\n");
    for (int at = 0; at < text.length(); ) {
      at = found.read(at);
    }
    found.endCall();
    if (!found.inDirectives.isEmpty()) {
      found.lists.add(DIRECTIVES + String.join(" ", found.inDirectives));
    }
    return List.copyOf(found.lists);
  }

  /** Reads one token or comment, and returns its end. */
  private int read(int at) {
    char first = text.charAt(at);
    if (isInName(first) || (first == '.' && !isInName(before) && ").]".indexOf(before) < 0)) {
      return readName(at);
    }
    if (at < stringEnd) {
      before = first == '\\' ? '"' : first;
      return first == '\\' ? readEscape(at) : at + 1;
    }
    if (text.startsWith("/*", at) || text.startsWith("//", at)) {
      return text.charAt(at + 1) == '*' ? after("*/", at + 2) : after("\n", at) - 1;
    }
    switch (first) {
      case '"' -> stringEnd = endOfString(at);
      case '\n' -> {
        directive = false;
        parameters = List.of();
      }
      case '(' -> depth += directive ? 0 : 1;
      case ')' -> depth -= directive || depth == 0 ? 0 : 1;
      default -> {}
    }
    if (depth == 0) {
      endCall();
    }
    before = first > ' ' ? first : before;
    return first == '#' && !directive ? startDirective(at) : at + 1;
  }

  private int readName(int start) {
    int end = start + 1;
    while (isInName(text.charAt(end))) {
      end++;
    }
    String name = text.substring(start, end);
    int next = end;
    while (text.charAt(next) == ' ' || text.charAt(next) == '\t') {
      next++;
    }
    String part =
        (OPERATORS.indexOf(before) < 0 ? "" : "^")
            + name
            + (OPERATORS.indexOf(text.charAt(next)) < 0 ? "" : "$");
    String words = start < stringEnd ? WORDS_IN_STRINGS : WORDS;
    if (words.contains(part) && !words.contains("^" + name + "$") && !parameters.contains(name)) {
      add(part);
    }
    raw = text.charAt(end) == '"' && start >= stringEnd && RAW_PREFIXES.contains(name);
    before = 'x';
    return end;
  }

  /** In a string, a letter can be written as its number. */
  private int readEscape(int at) {
    Matcher number = NUMBER.matcher(text).region(at + 1, text.length());
    if (!number.lookingAt()) {
      return at + 2;
    }
    String letter = Character.toString(Integer.decode("0" + number.group()));
    if (WORDS_IN_STRINGS.contains(letter)) {
      add(letter);
    }
    return number.end();
  }

  private void add(String part) {
    if (directive) {
      inDirectives.add(part);
    } else if (depth > 0) {
      inCall.add(part);
    }
  }

  private static boolean isInName(char c) {
    return c == '_' || Character.isLetterOrDigit(c);
  }

  private int after(String end, int from) {
    int at = text.indexOf(end, from);
    return at < 0 ? text.length() : at + end.length();
  }

  private int endOfString(int start) {
    if (raw) {
      raw = false;
      String delimiter = text.substring(start + 1, Math.min(start + 18, after("(", start) - 1));
      return after(")" + delimiter + '"', start);
    }
    int at = start + 1;
    boolean character = text.startsWith("'\"'", start - 1) || text.startsWith("'\\", start - 2);
    while (!character && text.charAt(at) != '"' && text.charAt(at) != '\n') {
      at += text.charAt(at) == '\\' ? 2 : 1;
    }
    return text.charAt(at) == '"' ? at + 1 : at;
  }

  /** Returns where the tokens start that macros can take. */
  private int startDirective(int at) {
    Matcher start = EXPANDED.matcher(text).region(at, text.length());
    if (!start.lookingAt()) {
      return at + 1;
    }
    directive = true;
    // Parameters stand for other tokens, which count where those are.
    parameters = List.of(Objects.toString(start.group(1), "").split("[\\s,]+"));
    return start.end();
  }

  private void endCall() {
    if (!inCall.isEmpty()) {
      lists.add(String.join(" ", inCall));
      inCall.clear();
    }
  }

  /** Whether the lists of all that one compile read can make a word that looks something up. */
  static boolean makeAWord(Collection<String> lists, boolean forAssemblerToo) {
    List<String> words = new ArrayList<>(FOR_PREPROCESSOR);
    words.addAll(forAssemblerToo ? FOR_ASSEMBLER : List.of());
    Set<String> everywhere = new HashSet<>(List.of("^", "$"));
    for (String list : lists) {
      everywhere.addAll(list.startsWith(DIRECTIVES) ? List.of(list.split(" ")) : List.of());
    }
    for (String list : lists) {
      Set<String> parts = new HashSet<>(everywhere);
      parts.addAll(List.of(list.split(" ")));
      for (String word : words) {
        // __has_include works only in a directive.
        if (isMadeOf("^" + word + "$", word.startsWith("__has") ? everywhere : parts)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isMadeOf(String word, Set<String> parts) {
    for (int length = 1; length <= word.length(); length++) {
      if (parts.contains(word.substring(0, length)) && isMadeOf(word.substring(length), parts)) {
        return true;
      }
    }
    return word.isEmpty();
  }
}
