package io.github.cudamaven.core.compiler;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the compile steps of files with the same flags and folders have in common. */
public final class SourceGroup {
  /** The name of the group of test programs, which keep their asserts in every build type. */
  public static final String PROGRAMS = "test-programs";

  private static final Pattern PLAIN_VALUE = Pattern.compile("[\\w.+-]+");

  /** The options with which an object records the folder that it was built in. */
  public static final String RECORDS_FOLDER =
      "-G|-g(\\d|gdb.*|dwarf.*)?|-lineinfo|--generate-line-info|--debug|--device-debug|--coverage|[/-]Z[i7]";

  private static final Pattern CXX_ONLY =
      Pattern.compile(
          "-f(no-)?(rtti|permissive|threadsafe-statics|visibility-inlines-hidden|coroutines|concepts)|-stdlib=.*"
              + "|-W(no-|error=)?(non-virtual-dtor|old-style-cast|overloaded-virtual|effc\\+\\+|reorder|suggest-override|useless-cast)");

  final Flags flags;
  final Path folder;
  final List<String> includes;
  final OptionWords words;
  final List<String> preprocessor = new ArrayList<>();
  final Map<String, String> identity;
  private final HostToolchain toolchain;
  private final Project project;
  private final Map<List<String>, Optional<List<String>>> searchPaths = new HashMap<>();

  /**
   * Writes its generated files to {@code folder}. {@code systemFolders} are searched last, and
   * never change.
   */
  public SourceGroup(HostToolchain toolchain, Flags user, Path folder, List<Path> systemFolders) {
    this.toolchain = toolchain;
    this.folder = folder;
    project = toolchain.target.project();
    boolean hasStandard =
        user.compilerOptions().stream().anyMatch(each -> isStandard(each) && each.contains("++"));
    List<String> standard = hasStandard ? List.of() : toolchain.defaultStandard();
    Flags defaults = new Flags(Map.of(), List.of(), List.of(), List.of(), standard, List.of());
    flags =
        toolchain
            .complete(defaults.plus(user), project::argument)
            .including(OptixSdk.folders(toolchain.machine.host()));
    List<String> own = flags.includeFolders().stream().map(project::argument).distinct().toList();
    List<String> options = HostToolchain.joined(flags.compilerOptions(), flags.nvccOptions());
    includes = Stream.concat(own.stream(), systemFolders.stream().map(project::argument)).toList();
    words = new OptionWords(options, project.basedir());
    identity = toolchain.identity(toolchain.target.isDebug() || words.anyMatches(RECORDS_FOLDER));
    identity.put("a define", flags.defines().toString());
    identity.put("an option", options.toString());
    if (words.anyMatches(".*=native.*")) {
      identity.put("the processor", processor());
    }
    addDefines(toolchain.target.project().test() && folder.endsWith(PROGRAMS));
  }

  /**
   * nvcc cuts a -D value short at a comma or a dollar, so those go through a header. Plain ones do
   * not, as that comes after cuda_runtime.h.
   */
  private void addDefines(boolean asserts) {
    Map<String, String> defines = new TreeMap<>(flags.defines());
    if (!toolchain.target.isDebug() && !asserts) {
      defines.putIfAbsent("NDEBUG", "1");
    }
    StringBuilder header = new StringBuilder();
    defines.forEach(
        (name, value) -> {
          if (PLAIN_VALUE.matcher(value).matches()) {
            preprocessor.add("-D" + name + "=" + value);
          } else {
            header.append("#define ").append(name).append(' ').append(value).append('\n');
          }
        });
    if (!header.isEmpty()) {
      Path file = Disk.write(folder.resolve("defines/cuda_maven_defines.h"), header.toString());
      // MSVC looks for a forced include on the include path, and not in the working folder.
      preprocessor.addAll(
          List.of("-I" + project.argument(Disk.parent(file)), "-include", Disk.name(file)));
    }
  }

  public String output(Path source, String extension) {
    return project.output(folder, source, extension);
  }

  /** A language standard applies to C or to C++, and not to both. */
  List<String> hostFlags(boolean c) {
    List<String> all = new ArrayList<>(toolchain.codeFlags());
    flags.compilerOptions().stream()
        .filter(option -> c ? suitsC(option) : !isStandard(option) || option.contains("++"))
        .forEach(all::add);
    return all;
  }

  /** Not one of the common options that gcc refuses for C under -Werror. */
  public static boolean suitsC(String option) {
    return !(isStandard(option) && option.contains("++")) && !CXX_ONLY.matcher(option).matches();
  }

  public static boolean isStandard(String option) {
    return option.matches("(--?std=|[/-]std:).*");
  }

  /** The C++ standards among the host compiler's options, as nvcc names them: c++17. */
  static List<String> cxxStandards(List<String> options) {
    return options.stream()
        .filter(option -> isStandard(option) && option.matches(".*\\+\\+\\d+"))
        .map(option -> "c" + option.substring(option.indexOf("++")))
        .toList();
  }

  List<String> inputs(Path source) {
    return Stream.concat(Stream.of(project.argument(source)), words.files().stream()).toList();
  }

  /** What -march=native depends on. */
  public static String processor() {
    Path cpuinfo = Path.of("/proc/cpuinfo");
    String text = Disk.exists(cpuinfo) ? Disk.read(cpuinfo) : "";
    return Hashes.of(
        text.lines()
            .filter(line -> line.matches("(model name|flags|Features|CPU part).*"))
            .distinct()
            .toList());
  }

  /** {@code probe} is the compiler with the step's flags and -v. */
  Step.Discovery discovery(Path source, boolean nvcc, boolean assembles, List<String> probe) {
    boolean launched = !toolchain.target.options().launcher().isEmpty();
    CompileReport report = new CompileReport(toolchain, nvcc, assembles, launched, words);
    return new Step.Discovery(
        report.arguments(),
        call -> read(source, report, call, probe),
        CompileReport::messages,
        scratch -> searchPath(probe));
  }

  private Dependencies read(
      Path source, CompileReport report, Step.Ended call, List<String> probe) {
    Optional<List<String>> known = searchPath(probe);
    return Dependencies.of(
        HostToolchain.joined(inputs(source), report.files(call, project.basedir())),
        // A forced include, and an embedded file, are looked for in the working folder first.
        HostToolchain.joined(known.orElse(List.of()), List.of(".")),
        known.isEmpty() ? Dependencies.Coverage.INCOMPLETE : report.coverage(call),
        project.basedir());
  }

  private synchronized Optional<List<String>> searchPath(List<String> probe) {
    return searchPaths.computeIfAbsent(probe, key -> toolchain.searchPath(this, probe));
  }
}
