package io.github.cudamaven.core.compiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.Orphans;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.HostCompiler;
import io.github.cudamaven.core.toolkit.SealedEnvironment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The host compiler and linker of one target. Each subclass knows one family's command lines. */
public abstract sealed class HostToolchain permits GnuToolchain, MsvcToolchain {

  private static final Pattern HEAVY =
      Pattern.compile("#\\s*include\\s*[<\"](thrust|cub|cutlass|cute)/");
  private static final List<String> DECISIVE_VARIABLES =
      List.of("SOURCE_DATE_EPOCH", "SDKROOT", "MACOSX_DEPLOYMENT_TARGET");
  private static final int HEAVY_FACTOR = 10;
  private static final long MAX_WEIGHED = 1_000_000;

  /**
   * One library or test program to link.
   *
   * @param files the libraries that are given by path
   * @param arguments those and the ones that the linker searches for, in order
   * @param objectsKnown false if an object has unknown inputs, which -flto reads only now
   */
  public record Link(
      Kind kind,
      Library library,
      Path output,
      List<String> objects,
      List<String> files,
      List<String> arguments,
      boolean objectsKnown) {
    /** A JNI library exports nothing but JNI's functions and its own list. */
    public enum Kind {
      JNI_LIBRARY,
      LIBRARY,
      PROGRAM
    }

    boolean program() {
      return kind == Kind.PROGRAM;
    }

    /** Whether only the symbols of a list are exported. */
    boolean listsExports() {
      return kind == Kind.JNI_LIBRARY || !library.exports().isEmpty();
    }
  }

  /**
   * A family's part of a link step.
   *
   * @param inputs the files that it adds
   * @param reporting the arguments that make the linker list what it reads
   */
  record LinkCall(
      Path program,
      List<String> arguments,
      List<String> inputs,
      List<String> outputs,
      List<String> reporting) {}

  public final Machine machine;
  public final Target target;
  public final HostCompiler compiler;

  HostToolchain(Machine machine, Target target, HostCompiler compiler) {
    this.machine = machine;
    this.target = target;
    this.compiler = compiler;
  }

  public static HostToolchain of(Machine machine, Target target, HostCompiler compiler) {
    if (target.platform().isMac()) {
      return new MacToolchain(machine, target, compiler);
    }
    return compiler.isMsvc()
        ? new MsvcToolchain(machine, target, compiler)
        : new GnuToolchain(machine, target, compiler);
  }

  public abstract String objectExtension();

  /** The file names that a library of this name may have, the preferred one first. */
  public abstract List<String> libraryFileNames(String name);

  /** The argument that has the linker search for a library. */
  public abstract String searchFor(String name);

  /** Whether the linker takes the options of GNU ld, as all do but Apple's and Microsoft's. */
  public final boolean hasGnuLinker() {
    return !compiler.isMsvc() && !target.platform().isMac();
  }

  /** The file to link against, for a library that this toolchain made. */
  public Path linkFile(Path library, String name) {
    return library;
  }

  /** The CMake variables that choose this toolchain. */
  public abstract Map<String, String> cmakeVariables();

  /** The flags for optimisation, debug information and the C runtime. */
  abstract List<String> codeFlags();

  /** The C++ standard of a direct build whose options name none; empty for the compiler's own. */
  List<String> defaultStandard() {
    return List.of();
  }

  /** The flags of every compile, under CMake too. The user's come after them, and so win. */
  List<String> compilerFlags() {
    return List.of();
  }

  /** What nvcc needs to drive this compiler. */
  List<String> nvccFlags() {
    return List.of();
  }

  /** The flags of every link, under CMake too. */
  List<String> linkFlags(Function<Path, String> spelling) {
    return List.of();
  }

  /** Writes arguments to a file that is read as @file, past any shell and any limit on length. */
  public abstract Path responseFile(Path file, List<String> arguments);

  /** The last arguments, for one C or C++ file. */
  abstract List<String> fileArguments(Path source, String object);

  /**
   * Where a compile looks for headers; empty if that is not known. {@code probe} preprocesses an
   * empty file verbosely.
   */
  abstract Optional<List<String>> searchPath(SourceGroup group, List<String> probe);

  /** The arguments for the include folders and the macros. */
  abstract List<String> preprocessorArguments(SourceGroup group);

  /** Whether the linker lists every file that it reads, scripts included. */
  public final boolean linkerReportsAll() {
    return hasGnuLinker() && compiler.linkerWritesDepfile();
  }

  abstract LinkCall linkCall(Link link, Path folder);

  /** The files that a finished link read, as far as the linker tells. */
  abstract List<String> filesLinked(Link link, Step.Ended call);

  /** The user's flags with the plugin's own. {@code spelling} writes the paths among them. */
  public final Flags complete(Flags user, Function<Path, String> spelling) {
    List<String> nvcc = joined(List.of("-Wno-deprecated-gpu-targets"), nvccFlags());
    List<String> compile = new ArrayList<>(compilerFlags());
    if (target.hasDebugInfo() && !target.isDebug()) {
      compile.add(compiler.isMsvc() ? "/Z7" : "-g");
    }
    if (target.isProfile()) {
      nvcc.add("-lineinfo");
    }
    Map<String, String> defines =
        target instanceof Target.Cuda ? Map.of("HAVE_CUDA", "1") : Map.of();
    return new Flags(defines, List.of(), List.of(), nvcc, compile, linkFlags(spelling)).plus(user);
  }

  /** A C or C++ file. */
  public final Step compile(SourceGroup group, Path source) {
    String object = group.output(source, objectExtension());

    boolean c = Disk.name(source).endsWith(".c");
    List<String> flags = joined(group.hostFlags(c), preprocessorArguments(group));
    List<String> verbose = List.of(compiler.path().toString(), "-v", "-x", c ? "c" : "c++");
    return new Step(
        Disk.name(source),
        tool(compiler.path(), target.options().launcher()),
        joined(flags, fileArguments(source, object)),
        group.inputs(source),
        List.of(object),
        group.identity,
        group.discovery(source, false, true, joined(verbose, flags)));
  }

  /** The host compiler links, as nvcc would add a cubin of its default architecture. */
  public final Step link(Link link) {
    Path folder = target.workFolder().resolve("link");
    Flags flags = complete(link.library().flags(), this::argument);
    LinkCall call = linkCall(link, folder);
    List<String> arguments =
        joined(link.objects(), call.arguments(), flags.linkerOptions(), link.arguments());
    if (target.platform().os().equals("linux")) {
      arguments.addAll(List.of("-lrt", "-lpthread", "-ldl"));
    }
    // clang's objects then hold no machine code, and its linker must be told.
    flags.compilerOptions().stream()
        .filter(option -> option.matches("-flto(=.*)?"))
        .forEach(arguments::add);

    Map<String, String> identity = identity(target.hasDebugInfo());
    identity.put("the list of objects", Hashes.of(link.objects()));
    identity.put("the link line", Hashes.of(arguments));
    Path basedir = target.project().basedir();
    OptionWords words = new OptionWords(flags.linkerOptions(), basedir);
    for (String linker : words.valuesOf("-fuse-ld")) {
      Optional<Path> program = machine.host().which("ld." + linker);
      identity.put("the linker", program.map(file -> Stamp.of(file).text()).orElse(""));
    }
    List<String> inputs = joined(link.objects(), link.files(), call.inputs(), words.files());
    // A script may include others, which only the linker knows.
    Predicate<String> noScript = file -> file.matches(".*\\.(a|lib|o|obj|def|specs|so[.\\d]*)");
    boolean known =
        link.objectsKnown() && (linkerReportsAll() || words.files().stream().allMatch(noScript));
    Step.Discovery discovery =
        new Step.Discovery(
            call.reporting(),
            ended -> linked(basedir, joined(inputs, filesLinked(link, ended)), words, known));
    Step.Tool tool = tool(call.program(), List.of()).with(this::inResponseFile);
    String label = "link " + Disk.name(link.output());
    return new Step(label, tool, arguments, inputs, call.outputs(), identity, discovery);
  }

  private String inResponseFile(Path file, String spelled, List<String> arguments) {
    responseFile(file, arguments);
    return "@" + spelled;
  }

  /** A step whose tool reads nothing but its inputs. */
  static Step plainStep(
      String label,
      Step.Tool tool,
      List<String> arguments,
      List<String> inputs,
      String output,
      Map<String, String> settings) {
    Step.Discovery discovery = Step.Discovery.only(inputs, tool.directory());
    return new Step(label, tool, arguments, inputs, List.of(output), settings, discovery);
  }

  /** A new list, to which more can be added. */
  @SafeVarargs
  static List<String> joined(List<String>... parts) {
    List<String> all = new ArrayList<>();
    for (List<String> part : parts) {
      all.addAll(part);
    }
    return all;
  }

  /** What a link that ran in a folder depends on, given the files that it read. */
  public final Dependencies linked(
      Path in, List<String> files, OptionWords options, boolean known) {
    Path basedir = target.project().basedir();
    List<String> searched = new ArrayList<>();
    for (String folder : options.libraryFolders()) {
      Disk.named(in, folder).map(Path::toString).ifPresent(searched::add);
    }
    compiler.libraryFolders().forEach(folder -> searched.add(folder.toString()));
    // A script is looked for in the working folder first.
    searched.add(in.toString());
    return Dependencies.of(
        Depfile.withThinMembers(files, basedir),
        searched,
        known ? Dependencies.Coverage.COMPLETE : Dependencies.Coverage.INCOMPLETE,
        basedir);
  }

  /** The folders that the linker options add to the search. */
  public final List<Path> libraryFolders(Flags flags) {
    return new OptionWords(flags.linkerOptions(), target.project().basedir())
        .libraryFolders().stream().map(target.project()::resolve).toList();
  }

  public final String argument(Path path) {
    return target.project().argument(path);
  }

  /** The sealed environment, with what the host compiler needs. */
  public final Map<String, String> environment() {
    Map<String, String> environment = SealedEnvironment.of(machine.host());
    environment.putAll(compiler.environment());
    // A launcher must go by the preprocessed text, as its short cut misses a new header that
    // shadows another, and by all that we know of the compilers.
    environment.keySet().removeAll(List.of("CCACHE_DIRECT", "CCACHE_DEPEND"));
    environment.put("CCACHE_NODIRECT", "1");
    environment.put("CCACHE_NODEPEND", "1");
    environment.put("CCACHE_SLOPPINESS", "locale");
    environment.put("SCCACHE_DIRECT", "false");
    String tools =
        compiler.identity() + (target instanceof Target.Cuda cuda ? cuda.toolkit.identity() : "");
    Stream.of("CCACHE_NAMESPACE", "SCCACHE_C_CUSTOM_CACHE_BUSTER")
        .forEach(name -> environment.merge(name, tools, String::concat));
    Orphans.mark(environment, target.project().lockedFolder());
    return environment;
  }

  /** What decides a result besides the command line and the files. */
  public final Map<String, String> identity(boolean recordsFolder) {
    Map<String, String> settings = new LinkedHashMap<>();
    if (target instanceof Target.Cuda cuda) {
      settings.put("the toolkit", cuda.toolkit.identity() + cuda.toolkit.home());
    }
    settings.put("the host compiler", compiler.identity());
    settings.put("the build type", target.options().buildType().name());
    for (String name : joined(DECISIVE_VARIABLES, OptixSdk.VARIABLES)) {
      machine.host().variable(name).ifPresent(value -> settings.put(name, value));
    }
    // Debug information holds absolute paths, which must not lead into another checkout.
    if (recordsFolder) {
      settings.put("the project's folder", target.project().basedir().toString());
    }
    return settings;
  }

  final List<Path> toolkitIncludeFolders() {
    return target instanceof Target.Cuda cuda ? cuda.toolkit.includeFolders() : List.of();
  }

  final Step.Tool tool(Path program, List<String> launcher) {
    Path folder = target.project().basedir();
    ToDoubleFunction<Path> seconds = source -> 0.3 * weight(source);
    return new Step.Tool(
        program.toString(), launcher, folder, environment(), UTF_8, 1, "", seconds, null);
  }

  /** How many plain files this one is likely to cost, so that the longest can start first. */
  static double weight(Path source) {
    boolean heavy =
        Disk.name(source).matches(".*\\.(cu|cpp|cc|cxx)")
            && Disk.size(source) < MAX_WEIGHED
            && HEAVY.matcher(Disk.read(source)).find();
    return (heavy ? HEAVY_FACTOR : 1) * (1 + Math.min(Disk.size(source), MAX_WEIGHED) / 1e5);
  }
}
