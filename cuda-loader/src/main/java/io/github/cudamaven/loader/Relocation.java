package io.github.cudamaven.loader;

import io.github.cudamaven.loader.library.LibraryFile;
import java.io.File;
import java.io.IOException;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Notices native methods that shading has moved to another package, where JNI cannot find them. */
final class Relocation {
  private Relocation() {}

  /** Throws a Refusal if the library's functions are for classes that have moved. */
  static void check(Class<?> caller, File library) throws IOException {
    SortedSet<String> absent = new TreeSet<>();
    SortedSet<String> classes = classesOf(library);
    for (String name : classes) {
      try {
        Class.forName(name, false, caller.getClassLoader());
      } catch (ClassNotFoundException | LinkageError e) {
        absent.add(name);
      }
    }
    for (String name : absent) {
      // Some classes may just have been left out, as minimizeJar does.
      boolean isCaller =
          simpleName(name).equals(simpleName(caller.getName()))
              && !classes.contains(caller.getName());
      if (isCaller || absent.size() == classes.size()) {
        throw new Refusal(
            "its JNI functions are for the class "
                + name
                + ", which is not on the class path"
                + (isCaller ? "; it seems to have become " + caller.getName() : ""),
            "A class with native methods cannot be relocated by shading, or renamed by an"
                + " obfuscator: exclude it from the relocation.");
      }
    }
  }

  private static String simpleName(String name) {
    return name.substring(name.lastIndexOf('.') + 1);
  }

  /** The classes that a library has JNI functions for. */
  static SortedSet<String> classesOf(File library) throws IOException {
    SortedSet<String> classes = new TreeSet<>();
    try (LibraryFile file = LibraryFile.open(library)) {
      for (String symbol : file.exports()) {
        // Two underscores start the parameters of an overload, unless the second is an escape.
        String name = symbol.replaceFirst("__(?![01]).*", "").replaceAll("_(?![01])", ".");
        if (name.startsWith("Java.") && name.lastIndexOf('.') > "Java.".length()) {
          classes.add(unescaped(name.substring("Java.".length(), name.lastIndexOf('.'))));
        }
      }
    }
    return classes;
  }

  private static String unescaped(String name) {
    StringBuffer text = new StringBuffer();
    Matcher escape = Pattern.compile("_1|_0([0-9a-f]{4})").matcher(name);
    while (escape.find()) {
      char letter = escape.group(1) == null ? '_' : (char) Integer.parseInt(escape.group(1), 16);
      escape.appendReplacement(text, Matcher.quoteReplacement(String.valueOf(letter)));
    }
    return escape.appendTail(text).toString();
  }
}
