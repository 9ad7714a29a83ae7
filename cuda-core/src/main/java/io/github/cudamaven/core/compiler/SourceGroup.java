package io.github.cudamaven.core.compiler;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.engine.Depfile;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.Project;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the compile steps of files with the same flags and folders have in common. */
public final class SourceGroup {
  private static final Pattern PLAIN_VALUE = Pattern.compile("[\\w.+-]+");
  private static final Pattern INCBIN = Pattern.compile("\\.incbin\\s+\\\\\"([^\"\\\\]+)");
  private static final Pattern RECORDS_FOLDER =
      Pattern.compile(
          "-G|-g(\\d|gdb.*|dwarf.*)?|-lineinfo|--generate-line-info|--debug|--device-debug|--coverage|[/-]Z[i7]");

  final Flags flags;
  final Path folder;
  final List<String> includes;
  final List<String> searched;
  final List<String> preprocessor = new ArrayList<>();
  final Map<String, String> identity;
  private final HostToolchain toolchain;
  private final Project project;
  private final List<String> optionFiles;

  /**
   * Writes its generated files to {@code folder}. {@code systemFolders} are searched last, and
   * never change.
   */
  public SourceGroup(HostToolchain toolchain, Flags user, Path folder, List<Path> systemFolders) {
    this.toolchain = toolchain;
    this.folder = folder;
    project = toolchain.target.project();
    flags = toolchain.complete(user, project::argument).including(toolchain.optixFolders());
    List<String> own = flags.includeFolders().stream().map(project::argument).distinct().toList();
    List<String> options =
        Stream.concat(flags.compilerOptions().stream(), flags.nvccOptions().stream()).toList();
    includes = Stream.concat(own.stream(), systemFolders.stream().map(project::argument)).toList();
    List<String> named =
        Flags.valuesOf(options, "-I", "/I", "-isystem", "-iquote", "-idirafter", "--include-path");
    searched = Stream.concat(own.stream(), named.stream()).toList();
    identity =
        toolchain.identity(
            toolchain.target.isDebug()
                || options.stream().anyMatch(RECORDS_FOLDER.asMatchPredicate()));
    identity.put("a define", flags.defines().toString());
    identity.put("an option", options.toString());
    optionFiles = Flags.filesNamedBy(options, project.basedir());
    if (options.stream().anyMatch(option -> option.contains("=native"))) {
      identity.put("the processor", processor());
    }
    addDefines();
  }

  /**
   * nvcc cuts a -D value short at a comma or a dollar, so those go through a header. Plain ones do
   * not, as that comes after cuda_runtime.h.
   */
  private void addDefines() {
    Map<String, String> defines = new TreeMap<>(flags.defines());
    if (!toolchain.target.isDebug()) {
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

  /** Objects keep the source's path and extension, so that a/x.cu, b/x.cu and x.cpp do not meet. */
  public String output(Path source, String extension) {
    String path = project.argument(source).replace("../", "__/").replaceAll("^/|:", "");
    return project.argument(folder) + "/" + path + extension;
  }

  /** A language standard applies to C or to C++, and not to both. */
  List<String> hostFlags(boolean c) {
    List<String> all = new ArrayList<>(toolchain.codeFlags());
    flags.compilerOptions().stream()
        .filter(option -> !isStandard(option) || option.contains("++") != c)
        .forEach(all::add);
    return all;
  }

  static boolean isStandard(String option) {
    return option.matches("(--?std=|[/-]std:).*");
  }

  List<String> inputs(Path source) {
    return Stream.concat(Stream.of(project.argument(source)), optionFiles.stream()).toList();
  }

  /** What -march=native depends on. */
  private static String processor() {
    Path cpuinfo = Path.of("/proc/cpuinfo");
    String text = Files.exists(cpuinfo) ? Disk.read(cpuinfo) : "";
    return Hashes.of(
        text.lines()
            .filter(line -> line.matches("(model name|flags|Features|CPU part).*"))
            .distinct()
            .toList());
  }

  /** The depfile's list, and what the assembler embeds, which no depfile has. */
  List<String> filesRead(String depfile) {
    Path basedir = project.basedir();
    List<String> files = new ArrayList<>(Depfile.make(Disk.read(basedir.resolve(depfile))));
    for (String file : List.copyOf(files)) {
      if (!new File(file).isAbsolute() && Depfile.isFile(basedir, file)) {
        for (MatchResult match :
            INCBIN.matcher(Disk.read(basedir.resolve(file))).results().toList()) {
          Stream.concat(Stream.of(""), includes.stream().map(include -> include + "/"))
              .map(place -> place + match.group(1))
              .filter(embedded -> Depfile.isFile(basedir, embedded))
              .forEach(files::add);
        }
      }
    }
    return files;
  }
}
