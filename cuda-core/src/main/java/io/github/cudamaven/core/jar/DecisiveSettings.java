package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Sources;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The values of the options that decide what native code does, in a form that is the same in every
 * checkout. Each is hashed, as it may hold a secret.
 */
public final class DecisiveSettings {
  private static final List<Option> OPTIONS =
      List.of(
          Option.DEFINES,
          Option.INCLUDE_DIRECTORIES,
          Option.LINKS,
          Option.COMPILER_OPTIONS,
          Option.NVCC_OPTIONS,
          Option.LINKER_OPTIONS,
          Option.EXPORTS,
          Option.CPP_AS_CUDA,
          Option.RELOCATABLE_DEVICE_CODE,
          Option.CUDA_RUNTIME,
          Option.BUNDLED_LIBRARIES,
          Option.LIBRARIES,
          Option.LIBRARY_NAME,
          Option.SOURCE_DIRECTORY,
          Option.CMAKE_TARGETS,
          Option.CMAKE_PRESET,
          Option.CMAKE_VARIABLES,
          Option.KERNEL_FORMAT,
          Option.KERNEL_DIRECTORY,
          Option.JNI_CLASSES);
  private static final Set<Option> CUDA_ONLY =
      Set.of(
          Option.NVCC_OPTIONS,
          Option.CPP_AS_CUDA,
          Option.RELOCATABLE_DEVICE_CODE,
          Option.CUDA_RUNTIME,
          Option.KERNEL_FORMAT);

  // An absolute path, alone or after a flag. MSVC's /O2 has only one slash.
  private static final Pattern PATH =
      Pattern.compile(
          "(?:(?<=^|[=,;@])|(?<=^-(?:[ILBT]|isystem|iquote|idirafter|include))|(?<=^/(?:I|LIBPATH:)))(?!/I|/FI|/\\w+:)(?:/[^/,;]+/|[A-Za-z]:/)[^,;:*?\"<>|]*(?<!"
              + " )");

  /** Between an option's key and the library that has a value of its own for it. */
  private static final String IN_LIBRARY = " in ";

  private final NativeInputs inputs;
  private final Predicate<Path> owned;
  private final boolean cuda;
  private final Map<String, String> values = new TreeMap<>();

  private DecisiveSettings(NativeInputs inputs, boolean cuda) {
    this.inputs = inputs;
    this.owned = inputs.owned();
    this.cuda = cuda;
  }

  /**
   * By option, with the name of a macro or variable after it. An option that is not set is left
   * out.
   */
  public static Map<String, String> of(NativeSources code, boolean cuda) {
    DecisiveSettings settings = new DecisiveSettings(code.inputs(), cuda);
    Sources sources = code.sources();
    settings.addFlags(sources.flags(), "");
    settings.add(Option.BUNDLED_LIBRARIES, "", settings.portable(sources.bundled()));
    settings.add(Option.CUDA_RUNTIME, "", code.options().runtime());
    if (!sources.compiledKernels().isEmpty()) {
      settings.add(Option.KERNEL_FORMAT, "", sources.kernelFormat());
    }
    sources
        .libraries()
        .forEach(library -> settings.addLibrary(library, sources.libraries().size() > 1));
    CmakeProject cmake = sources.cmake();
    if (cmake != null) {
      settings.add(Option.SOURCE_DIRECTORY, "", "./" + code.inputs().name(cmake.sourceFolder()));
      settings.add(Option.CMAKE_TARGETS, "", new TreeSet<>(cmake.targets()));
      settings.add(Option.CMAKE_PRESET, "", Objects.toString(cmake.preset(), ""));
      cmake
          .variables()
          .forEach((name, value) -> settings.addText(Option.CMAKE_VARIABLES, name, value));
    }
    for (Option option : OPTIONS) {
      code.declarations()
          .outside()
          .getOrDefault(option, Map.of())
          .forEach((name, value) -> settings.addText(option, "${" + name + "}", value));
    }
    return settings.values;
  }

  /** What the build file says of those options, by identifier. */
  public static Map<String, String> declared(Map<Option, String> all) {
    Map<String, String> text = new TreeMap<>();
    OPTIONS.stream()
        .filter(all::containsKey)
        .forEach(option -> text.put(option.identifier(), all.get(option)));
    return text;
  }

  private void addLibrary(Library library, boolean several) {
    String which = several ? IN_LIBRARY + library.name() : "";
    addFlags(library.flags(), which);
    add(Option.EXPORTS, which, new TreeSet<>(library.exports()));
    for (Library.Mode mode : library.modes()) {
      if (OPTIONS.contains(mode.option)) {
        add(mode.option, "", "on");
      }
    }
    if (several) {
      add(Option.SOURCES, which, library.sources().stream().map(inputs::name).toList());
    }
  }

  private void addFlags(Flags flags, String which) {
    String basedir = Disk.portable(inputs.project().basedir());
    flags
        .defines()
        .forEach(
            (name, value) ->
                add(Option.DEFINES, " " + name + which, "=" + value.replace(basedir, ".")));
    add(
        Option.INCLUDE_DIRECTORIES,
        which,
        flags.includeFolders().stream().filter(owned).map(inputs::name).toList());
    add(Option.LINKS, which, portable(flags.links()));
    add(Option.COMPILER_OPTIONS, which, portable(flags.compilerOptions()));
    add(Option.NVCC_OPTIONS, which, portable(flags.nvccOptions()));
    add(Option.LINKER_OPTIONS, which, portable(flags.linkerOptions()));
  }

  private void addText(Option option, String name, String value) {
    add(option, " " + name, portable(List.of(value)));
  }

  /** A library's value is left out where it is the module's. */
  private void add(Option option, String detail, Object value) {
    String key = option.identifier() + detail;
    String hash = Hashes.of(List.of(value.toString())).substring(0, 16);
    boolean inherited =
        key.contains(IN_LIBRARY) && hash.equals(values.get(key.split(IN_LIBRARY)[0]));
    if (!value.toString().matches("|\\[]") && !inherited && (cuda || !CUDA_ONLY.contains(option))) {
      values.put(key, hash);
    }
  }

  /**
   * A path outside the checkout says where this machine keeps something; only a library's name
   * counts.
   */
  private List<String> portable(List<String> words) {
    // One value may hold several flags.
    return words.stream()
        .flatMap(each -> Arrays.stream(each.split("\\s+(?=[-/])")))
        .map(
            word ->
                word.matches("[-/]D.*")
                    ? word.replace(Disk.portable(inputs.project().basedir()), ".")
                    : PATH.matcher(word.replace('\\', '/')).replaceAll(this::portable))
        .toList();
  }

  private String portable(MatchResult match) {
    Path path = Path.of(match.group()).normalize();
    String library = Disk.name(path).matches(".*\\.(a|lib|dll|so[.\\d]*)") ? Disk.name(path) : "";
    return Matcher.quoteReplacement(
        path.isAbsolute() && owned.test(path) ? inputs.name(path) : "/" + library);
  }
}
