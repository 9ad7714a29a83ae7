package io.github.cudamaven.core.direct;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.engine.Depfile;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.project.Settings;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Architecture;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the compile steps for files that share settings. */
public final class CompileSteps {
  private static final Pattern PLAIN_VALUE = Pattern.compile("[\\w.+-]+");
  private static final Pattern INCBIN = Pattern.compile("\\.incbin\\s+\\\\\"([^\"\\\\]+)");
  private static final Pattern RECORDS_FOLDER =
      Pattern.compile(
          "-G|-g(\\d|gdb.*|dwarf.*)?|-lineinfo|--generate-line-info|--debug|--device-debug|--coverage|[/-]Z[i7]");

  private final BuildTools tools;
  private final Target target;
  private final Settings settings;
  private final Path folder;
  private final List<String> includes;
  private final List<String> searched;
  private final List<String> preprocessor = new ArrayList<>();
  private final Map<String, String> identity;
  private final List<String> optionFiles;
  private final Step.Tool hostTool;
  private final Map<Integer, Step.Tool> nvccTools = new HashMap<>();
  private @Nullable String hostFlagsFile;

  /**
   * Writes its generated files to {@code folder}. {@code systemFolders} are searched last, and
   * never change.
   */
  public CompileSteps(
      BuildTools tools,
      Settings settings,
      Path folder,
      List<Path> projectFolders,
      List<Path> systemFolders) {
    this.tools = tools;
    this.target = tools.target();
    this.settings = settings;
    this.folder = folder;
    List<String> own =
        Stream.of(settings.includeFolders(), projectFolders, tools.optixFolders())
            .flatMap(List::stream)
            .map(tools::argument)
            .distinct()
            .toList();
    List<String> options =
        Stream.concat(settings.compilerOptions().stream(), settings.nvccOptions().stream())
            .toList();
    includes = Stream.concat(own.stream(), systemFolders.stream().map(tools::argument)).toList();
    searched =
        Stream.concat(
                own.stream(),
                Settings.valuesOf(
                    options, "-I", "/I", "-isystem", "-iquote", "-idirafter", "--include-path")
                    .stream())
            .toList();
    identity =
        tools.identity(
            target.isDebug() || options.stream().anyMatch(RECORDS_FOLDER.asMatchPredicate()));
    identity.put("a define", settings.defines().toString());
    identity.put("an option", options.toString());
    optionFiles = Settings.filesNamedBy(options, target.project().basedir());
    if (options.stream().anyMatch(option -> option.contains("=native"))) {
      identity.put("the processor", processor());
    }
    hostTool = tools.host(true);
    addDefines();
  }

  /**
   * nvcc cuts a -D value short at a comma or a dollar, so those go through a header. Plain ones do
   * not, as that comes after cuda_runtime.h.
   */
  private void addDefines() {
    Map<String, String> defines = new TreeMap<>(settings.defines());
    if (target.toolkit() != null) {
      defines.putIfAbsent("HAVE_CUDA", "1");
    }
    if (!target.isDebug()) {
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
          List.of("-I" + tools.argument(Disk.parent(file)), "-include", Disk.name(file)));
    }
  }

  /** Objects keep the source's path and extension, so that a/x.cu, b/x.cu and x.cpp do not meet. */
  public String output(Path source, String extension) {
    return tools.argument(folder)
        + "/"
        + tools.argument(source).replace("../", "__/").replaceAll("^/|:", "")
        + extension;
  }

  private List<String> hostFlags(boolean c) {
    List<String> flags = new ArrayList<>();
    if (tools.compiler().isMsvc()) {
      // The static C runtime, as cudart_static.lib and nvcc itself default to, and users need no
      // redistributable.
      flags.addAll(List.of("/nologo", "/MT", "/EHsc", "/utf-8", "/bigobj", "/Brepro"));
      flags.addAll(target.isDebug() ? List.of("/Od", "/Z7") : List.of("/O2"));
    } else {
      flags.addAll(target.isDebug() ? List.of("-O0", "-g") : List.of("-O3"));
      if (!target.platform().isWindows()) {
        flags.add("-fPIC");
      }
    }
    settings.compilerOptions().stream()
        .filter(option -> !isStandard(option) || option.contains("++") != c)
        .forEach(flags::add);
    return flags;
  }

  private static boolean isStandard(String option) {
    return option.matches("(--?std=|[/-]std:).*");
  }

  /** A C or C++ file, by the host compiler. */
  public Step host(Path source) {
    boolean c = Disk.name(source).endsWith(".c");
    boolean msvc = tools.compiler().isMsvc();
    String object = output(source, msvc ? ".obj" : ".o");
    String depfile = object + ".d";
    List<String> arguments = hostFlags(c);
    preprocessor.forEach(
        argument -> arguments.add(msvc && argument.equals("-include") ? "/FI" : argument));
    includes.forEach(include -> arguments.add("-I" + include));
    // Debian's headers are in /usr/include, which must keep its place at the end of the search.
    (target.toolkit() == null ? List.<Path>of() : tools.toolkit().includeFolders())
        .forEach(
            include ->
                arguments.addAll(
                    msvc
                        ? List.of("-I" + include)
                        : List.of(
                            Files.exists(include.resolve("stdio.h")) ? "-idirafter" : "-isystem",
                            include.toString())));
    if (msvc) {
      arguments.addAll(
          List.of("/sourceDependencies", depfile, "/Fo" + object, "/c", tools.argument(source)));
    } else {
      arguments.addAll(
          List.of(
              "-MD",
              "-MF",
              depfile,
              "-o",
              object,
              "-x",
              c ? "c" : "c++",
              "-c",
              tools.argument(source)));
    }
    return new Step(
        Disk.name(source),
        hostTool,
        arguments,
        inputs(tools.argument(source)),
        List.of(object),
        searched,
        identity,
        outcome -> msvc ? Depfile.msvc(read(depfile)) : filesRead(depfile));
  }

  /**
   * A CUDA file, by one whole call of nvcc. {@code action} says what to make, such as -c or
   * -fatbin.
   */
  public Step device(
      String label,
      Path source,
      String output,
      List<Architecture> architectures,
      List<String> action) {
    String file = ShellGuard.checkArgument(tools.argument(source));
    String depfile = ShellGuard.checkArgument(output) + ".d";
    List<String> arguments = tools.nvccBasics(architectures);
    arguments.addAll(preprocessor);
    includes.forEach(include -> arguments.add("-I" + ShellGuard.checkArgument(include)));
    if (target.isDebug()) {
      arguments.addAll(List.of("-g", "-G"));
    }
    if (settings.nvccOptions().stream().noneMatch(option -> option.matches("--?std(=.*)?"))) {
      settings.compilerOptions().stream()
          .filter(option -> isStandard(option) && option.matches(".*\\+\\+\\d+"))
          .forEach(option -> arguments.add("-std=c" + option.substring(option.indexOf("++"))));
    }
    arguments.addAll(nvccHostFlags());
    // Without these, objects hold temporary names and the checkout's path.
    if (target.options().launcher().isEmpty()) {
      arguments.add("--objdir-as-tempdir");
    }
    if (!target.isDebug() && file.matches("[\\w./+-]+")) {
      arguments.addAll(
          List.of(
              "-Xcicc",
              "--orig_src_path_name=" + file,
              "-Xcudafe",
              "--orig_src_path_name=" + file));
    }
    arguments.addAll(ShellGuard.checkOptions(settings.nvccOptions()));
    arguments.addAll(List.of("-MD", "-MF", depfile, "-o", output, "-x", "cu"));
    arguments.addAll(action);
    arguments.add(file);
    Map<String, String> decisive = new LinkedHashMap<>(identity);
    decisive.put("the architecture list", architectures.toString());
    int passes = (int) architectures.stream().map(Architecture::target).distinct().count();
    return new Step(
        label,
        nvccTools.computeIfAbsent(passes, threads -> tools.nvcc(true, threads)),
        arguments,
        inputs(file),
        List.of(output),
        searched,
        decisive,
        outcome -> filesRead(depfile));
  }

  /** Flags that nvcc's shell would split or expand reach the host compiler through a file. */
  private List<String> nvccHostFlags() {
    List<String> flags = hostFlags(false).stream().filter(flag -> !isStandard(flag)).toList();
    if (flags.stream().allMatch(flag -> flag.matches("[\\w=:./+-]+"))) {
      return List.of("-Xcompiler", String.join(",", flags));
    }
    if (hostFlagsFile == null) {
      hostFlagsFile =
          tools.argument(
              ResponseFile.write(
                  folder.resolve("host-" + Hashes.of(flags).substring(0, 8) + ".rsp"),
                  flags,
                  tools.compiler()));
    }
    return List.of("-Xcompiler", "@" + hostFlagsFile);
  }

  private List<String> inputs(String source) {
    List<String> inputs = new ArrayList<>(List.of(source));
    inputs.addAll(optionFiles);
    return inputs;
  }

  /** What -march=native depends on. */
  private static String processor() {
    Path cpuinfo = Path.of("/proc/cpuinfo");
    return Files.exists(cpuinfo)
        ? Hashes.of(
            Disk.read(cpuinfo)
                .lines()
                .filter(line -> line.matches("(model name|flags|Features|CPU part).*"))
                .distinct()
                .toList())
        : "";
  }

  /** The depfile's list, and what the assembler embeds, which no depfile has. */
  private List<String> filesRead(String depfile) {
    List<String> files = new ArrayList<>(Depfile.make(read(depfile)));
    for (String file : List.copyOf(files)) {
      if (!new File(file).isAbsolute() && Depfile.isFile(target.project().basedir(), file)) {
        INCBIN
            .matcher(read(file))
            .results()
            .flatMap(
                match ->
                    Stream.concat(
                        Stream.of(match.group(1)),
                        includes.stream().map(include -> include + "/" + match.group(1))))
            .filter(embedded -> Depfile.isFile(target.project().basedir(), embedded))
            .forEach(files::add);
      }
    }
    return files;
  }

  private String read(String depfile) {
    return Disk.read(target.project().basedir().resolve(depfile));
  }
}
