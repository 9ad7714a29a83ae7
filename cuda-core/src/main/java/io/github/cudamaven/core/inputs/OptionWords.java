package io.github.cudamaven.core.inputs;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.UserInput;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Options with their response files opened, and split as -Wl, and -Xcompiler= split them. No tool
 * reports having read a response file, a specs file or a plugin, so those are found here.
 */
public final class OptionWords {
  private static final String INCLUDE_FLAGS =
      "-I|/I(?![A-Z]{4,}(?::|$))|-isystem|-iquote|-idirafter|--include-path|--system-include|--include-directory|[-/]external:I";
  private static final String LIBRARY_FLAGS = "(?i:[-/]LIBPATH:)|-L|--library-path";

  private static final Pattern WRAPPED =
      Pattern.compile("-W[alp],.*|-X\\w+=.*|--\\w+-options=.*|-I.*,-.*");
  private static final Pattern RESPONSE_FILE = Pattern.compile("(@|-optf=|--options-file=).*");
  private static final Pattern BEFORE_A_FILE = Pattern.compile("[,=@]|^-T|(?i)/DEF:");
  private static final Set<String> READ_NEXT = Set.of("-optf", "--options-file");
  private static final Set<String> PASS_ON = Set.of("-Xlinker", "-Xcompiler", "-Xpreprocessor");

  // Each compile of a build is asked the same questions.
  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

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
      boolean wrapped = WRAPPED.matcher(option).matches();
      for (String word :
          wrapped
              ? option.replaceFirst("^-(W.,|[^I][\\w-]+=)", "").split(",")
              : new String[] {option}) {
        boolean response =
            RESPONSE_FILE.matcher(word).matches()
                || (!words.isEmpty() && READ_NEXT.contains(words.get(words.size() - 1)));
        words.add(word);
        for (String part : BEFORE_A_FILE.split(word)) {
          boolean flag = !response && part.startsWith("-") && word.startsWith(part);
          if (!flag && Depfile.isFile(folder, part) && files.add(part) && response) {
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

  public List<String> words() {
    return List.copyOf(words);
  }

  /** The files that the options name. */
  public List<String> files() {
    return List.copyOf(files);
  }

  public boolean anyMatches(String regex) {
    return find(regex).isPresent();
  }

  public Optional<String> find(String regex) {
    return words.stream()
        .filter(PATTERNS.computeIfAbsent(regex, Pattern::compile).asMatchPredicate())
        .findFirst();
  }

  public List<String> includeFolders() {
    return valuesOf(INCLUDE_FLAGS);
  }

  public List<String> libraryFolders() {
    return valuesOf(LIBRARY_FLAGS);
  }

  /** The values of the flags that a pattern matches, written as -Ix, -I=x or -I x. */
  public List<String> valuesOf(String flags) {
    Pattern form = PATTERNS.computeIfAbsent("(?:" + flags + ")=?(.*)", Pattern::compile);
    List<String> values = new ArrayList<>();
    List<String> plain = words.stream().filter(word -> !PASS_ON.contains(word)).toList();
    for (int i = 0; i < plain.size(); i++) {
      Matcher flag = form.matcher(plain.get(i));
      if (flag.matches() && !flag.group(1).isEmpty()) {
        values.add(flag.group(1));
      } else if (flag.matches() && i + 1 < plain.size()) {
        values.add(plain.get(i + 1));
      }
    }
    return values;
  }

  /**
   * Profiles and C++ modules are read from places that no option and no depfile names, and a
   * macro's value may do all that a source can.
   */
  public boolean readUnlistedFiles() {
    return anyMatches("-f(profile-use|auto-profile|branch-probabilities|modules).*")
        || !HiddenLookups.in(String.join(" ", words), null).isEmpty();
  }

  /** Whether a compile writes more than its object, under names that it takes from the object's. */
  public boolean writeMoreFiles() {
    return anyMatches(
        "-gsplit-dwarf.*|--coverage|--?(save-temps|keep).*|-MJ.*"
            + "|-f(test-coverage|profile-(arcs|generate)|module|dump-|stack-usage|time-trace|callgraph|opt-info|save-optim).*");
  }
}
