package io.github.cudamaven.core.compiler;

import java.util.ArrayList;
import java.util.List;

/** The value of nvcc's -D, which is a list: A=1,B=2 defines two macros. */
public final class MacroList {
  private MacroList() {}

  /**
   * A comma stays in its macro after a backslash, in brackets or quotes, and where the rest would
   * be no list of definitions, as in {@code T=pair<int,int>}.
   */
  public static List<String> split(String list) {
    List<String> macros = new ArrayList<>();
    int depth = 0;
    int start = 0;
    char quote = 0;
    for (int i = 0; i < list.length(); i++) {
      char next = list.charAt(i);
      if (next == '\\') {
        i++;
      } else if (quote != 0) {
        quote = next == quote ? 0 : quote;
      } else if (next == '"' || next == '\'') {
        quote = next;
      } else if (next == ',' && depth == 0) {
        macros.add(list.substring(start, i));
        start = i + 1;
      } else {
        depth += "([{".indexOf(next) >= 0 ? 1 : ")]}".indexOf(next) >= 0 ? -1 : 0;
      }
    }
    macros.add(list.substring(start));
    macros.removeIf(String::isEmpty);
    List<String> definitions = new ArrayList<>();
    for (String macro : macros) {
      definitions.add(macro);
      while (definitions.size() > 1 && !isWhole(definitions.get(definitions.size() - 1))) {
        String rest = definitions.remove(definitions.size() - 1);
        definitions.add(definitions.remove(definitions.size() - 1) + "," + rest);
      }
    }
    return definitions.stream().map(macro -> macro.replace("\\,", ",")).toList();
  }

  /**
   * Takes the -D options that nvcc's shell would harm out of a list, and returns one for each
   * macro.
   */
  public static List<String> takeUnsafe(List<String> options) {
    List<String> taken = new ArrayList<>();
    options.stream()
        .filter(ShellGuard::isUnsafeMacro)
        .flatMap(option -> split(option.substring("-D".length())).stream())
        .forEach(macro -> taken.add("-D" + macro));
    options.removeIf(ShellGuard::isUnsafeMacro);
    return taken;
  }

  private static boolean isWhole(String macro) {
    return macro.matches("(?s)[A-Za-z_]\\w*(\\([^)]*\\))?(=.*)?");
  }
}
