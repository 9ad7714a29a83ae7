package io.github.cudamaven.core.inputs;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.UserInput;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Options with their response files opened, and split as -Wl, and -Xcompiler= split them. No tool
 * reports having read a response file, a specs file or a plugin, so those are found here.
 */
public final class OptionWords {
  private static final List<String> INCLUDE_FLAGS =
      List.of(
          "-I",
          "/I",
          "-isystem",
          "-iquote",
          "-idirafter",
          "--include-path",
          "--system-include",
          "--include-directory",
          "/external:I");

  private final Path folder;
  private final List<String> words = new ArrayList<>();
  private final Set<String> files = new LinkedHashSet<>();

  /** Relative paths start at {@code folder}. */
  public OptionWords(List<String> options, Path folder) {
    this.folder = folder;
    add(options);
  }

  private void add(List<String> options) {
    for (String option : options) {
      boolean wrapped = option.matches("-W[alp],.*|-X\\w+=.*|--\\w+-options=.*|-I.*,-.*");
      for (String word :
          wrapped
              ? option.replaceFirst("^-(W.,|[^I][\\w-]+=)", "").split(",")
              : new String[] {option}) {
        boolean response =
            word.matches("(@|-optf=|--options-file=).*")
                || (!words.isEmpty()
                    && words.get(words.size() - 1).matches("-optf|--options-file"));
        words.add(word);
        for (String part : word.split("[,=@]|^-T|(?i)/DEF:")) {
          if (Depfile.isFile(folder, part) && files.add(part) && response) {
            add(split(Disk.read(folder.resolve(part))));
          }
        }
      }
    }
  }

  /** Splits a response file, or a command that CMake wrote. */
  public static List<String> split(String text) {
    String hidden =
        text.replace("\\\"", "").replace("\\'", "").replace("\\ ", "\0").replaceAll("\\s", " ");
    return UserInput.shellWords(hidden).stream().map(word -> word.replace('\0', ' ')).toList();
  }

  /** The files that the options name. */
  public List<String> files() {
    return List.copyOf(files);
  }

  public boolean anyMatches(String regex) {
    return find(regex).isPresent();
  }

  public Optional<String> find(String regex) {
    return words.stream().filter(Pattern.compile(regex).asMatchPredicate()).findFirst();
  }

  public List<String> includeFolders() {
    return valuesOf(INCLUDE_FLAGS);
  }

  public List<String> libraryFolders() {
    return valuesOf(List.of("-L", "/LIBPATH:", "--library-path"));
  }

  /** The values of flags that are written as -Ix, -I=x or -I x. */
  public List<String> valuesOf(List<String> flags) {
    List<String> values = new ArrayList<>();
    List<String> plain =
        words.stream().filter(word -> !word.matches("-X(linker|compiler|preprocessor)")).toList();
    for (int i = 0; i < plain.size(); i++) {
      String word = plain.get(i);
      for (String flag : flags) {
        if (word.equals(flag) && i + 1 < plain.size()) {
          values.add(plain.get(i + 1));
        } else if (word.startsWith(flag) && !word.equals(flag)) {
          values.add(word.substring(flag.length()).replaceFirst("^=", ""));
        }
      }
    }
    return values;
  }
}
