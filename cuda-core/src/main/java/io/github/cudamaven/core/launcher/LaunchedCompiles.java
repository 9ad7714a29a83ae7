package io.github.cudamaven.core.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.compiler.CompileReport;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.compiler.Nvcc;
import io.github.cudamaven.core.compiler.SourceGroup;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Ledger;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.GnuProbe;
import io.github.cudamaven.core.toolkit.HostCompiler;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a step of each compile in one run of Ninja or Make, and has the engine do it. */
public final class LaunchedCompiles {
  private static final String PROCESSOR = "the processor";
  private static final Pattern SOURCE = Pattern.compile(".*\\.(S|(?i:c|cc|cpp|cxx|c\\+\\+|cu))");
  // A compiler cache or a linter leaves the object as it is. Any other launcher is a program.
  private static final Pattern HARMLESS_LAUNCHER =
      Pattern.compile(
          "(env (\\w+=\\S* )*)?((\\S*/)?s?ccache)?|.*/cmake -E __run_co_compile"
              + " (?!.*--launcher=(?!\\S*ccache )).*");
  private static final Pattern SET_BY_MAKE =
      Pattern.compile(
          "MAKE.*|MFLAGS|(OLD)?PWD|SHLVL|_|CLICOLOR.*|CMAKE_.*|CUDA_MAVEN_.*|GIT_TRACE2");

  /**
   * What is known of the build beforehand.
   *
   * @param fresh tells the folders that were emptied for it, where no depfile needs to be left
   * @param environment what the build tool is given
   * @param compilers those that it calls, perhaps behind a launcher
   * @param systemFolders where they look for headers by themselves
   * @param othersWrite whether custom commands run between the compiles
   */
  public record Plan(
      Path folder,
      Predicate<Path> fresh,
      Map<String, String> environment,
      List<String> compilers,
      List<String> systemFolders,
      boolean othersWrite) {}

  /** A command in its parts. The {@code arguments} name no output and no depfile. */
  private record Compile(
      List<String> launcher, String program, List<String> arguments, OptionWords options) {
    boolean isNvcc() {
      return program.endsWith("/nvcc");
    }

    boolean isPlain() {
      return HARMLESS_LAUNCHER.matcher(String.join(" ", launcher)).matches()
          && options.files().stream().anyMatch(SOURCE.asMatchPredicate())
          && !options.writeMoreFiles()
          && !options.anyMatches("--?(arch|gpu-architecture)=native");
    }
  }

  private final HostToolchain toolchain;
  private final Engine engine;
  private final Project project;
  private final Path build;
  private final Path objects;
  private final Plan plan;
  private final Pattern checkout;
  private final PathUse paths;
  private final Map<Path, Optional<HostToolchain>> toolchains = new ConcurrentHashMap<>();
  private final Map<Path, Dependencies> compiled = new ConcurrentHashMap<>();
  private final AtomicInteger restored = new AtomicInteger();
  private final AtomicInteger started = new AtomicInteger();
  private final int atMost;
  // How many compiles are likely to run.
  private final int due;
  private final int jobs;
  private volatile boolean passedOn;

  public LaunchedCompiles(HostToolchain toolchain, Plan plan, Engine engine, int jobs) {
    this.toolchain = toolchain;
    this.plan = plan;
    this.engine = engine;
    this.jobs = jobs;
    project = toolchain.target.project();
    build = plan.folder();
    objects = toolchain.target.workFolder().resolve("objects");
    String root = Disk.portable(project.folders().root());
    checkout = Pattern.compile(Pattern.quote(root) + "(?![^/=:;,\"' ])");
    paths = new PathUse(toolchain.target);
    Path commands = build.resolve("compile_commands.json");
    atMost = Disk.exists(commands) ? Disk.read(commands).split("\"file\":", -1).length - 1 : 0;
    long edited = engine.ledger().countOutdated(project.argument(objects) + "/");
    due = Math.max(1, edited > 0 ? (int) edited : atMost);
  }

  /**
   * Picks the objects that are up to date from files which the same rules have left in the build
   * folder. The build tool need not ask for those.
   */
  public Set<String> keep(Collection<String> entries) {
    Ledger ledger = engine.ledger();
    Set<Map.Entry<String, String>> tools = toolchain.identity(false).entrySet();
    Set<String> kept = new HashSet<>();
    for (String entry : entries) {
      Path object = objects.resolve(entry);
      String id = project.argument(object);
      if (ledger.isUpToDate(
              id, had -> had.entrySet().containsAll(tools) && !had.containsKey(PROCESSOR))
          && ledger.hash(build.resolve(entry)).equals(ledger.hash(object))) {
        compiled.put(build.resolve(entry), ledger.read(id));
        kept.add(entry);
      }
    }
    engine.expect(atMost - kept.size());
    return kept;
  }

  /** Returns false for a command that is no plain compile, which must then run as it is. */
  public boolean compile(CompileServer.Request request) {
    boolean taken = take(request);
    if (!taken) {
      passedOn = true;
    }
    return taken;
  }

  private boolean take(CompileServer.Request request) {
    Path real = Disk.real(build);
    Path directory =
        request.directory().startsWith(real)
            ? build.resolve(real.relativize(request.directory()))
            : request.directory();
    List<String> words = request.words();
    int named = words.lastIndexOf("-o") + 1;
    // Any other folder outlives this build, and its Ninja or Make needs the compiler's depfile.
    boolean ours = directory.startsWith(build) && plan.fresh().test(directory);
    if (!ours || named == 0 || named == words.size()) {
      return false;
    }
    Path object = directory.resolve(words.get(named)).normalize();
    Compile compile = parse(words, directory);
    if (!object.startsWith(build) || !compile.isPlain() || toolchainOf(compile).isEmpty()) {
      return false;
    }
    Path name = build.relativize(object);
    Step step = step(compile, name, directory, request.environment());
    if (engine.runNow(step, this::spareCores, plan.othersWrite()) == Engine.Outcome.RESTORED) {
      restored.incrementAndGet();
    }
    Disk.replace(object, copy -> Files.copy(Disk.forReading(objects.resolve(name)).toPath(), copy));
    compiled.put(object, engine.ledger().read(step.outputs().get(0)));
    return true;
  }

  /** For a compile that starts. nvcc gets the cores that no other compile needs. */
  private int spareCores() {
    return started.incrementAndGet() <= due ? Math.max(1, jobs / due) : 1;
  }

  private Compile parse(List<String> words, Path directory) {
    // A launcher such as ccache, or a linter, comes first.
    int start =
        words.stream().filter(plan.compilers()::contains).findFirst().map(words::indexOf).orElse(0);
    List<String> arguments = new ArrayList<>();
    for (int i = start + 1; i < words.size(); i++) {
      if (List.of("-o", "-MF", "-MT").contains(words.get(i))) {
        i++;
      } else if (!List.of("-MD", "-MMD").contains(words.get(i))) {
        arguments.add(words.get(i));
      }
    }
    if (arguments.contains("-emit-pch")) {
      // clang would refuse it once CMake has written the same header again.
      arguments.addAll(List.of("-Xclang", "-fno-pch-timestamp"));
    }
    OptionWords options = new OptionWords(arguments, directory);
    return new Compile(words.subList(0, start), words.get(start), arguments, options);
  }

  /** {@code name} is the object's path in the build folder. */
  private Step step(Compile compile, Path name, Path directory, Map<String, String> environment) {
    HostToolchain host = toolchainOf(compile).orElseThrow();
    OptionWords options = compile.options;
    Map<String, String> more = new TreeMap<>(environment);
    more.keySet().removeIf(SET_BY_MAKE.asMatchPredicate());
    plan.environment().forEach(more::remove);
    Map<String, String> all = new HashMap<>(plan.environment());
    all.putAll(more);
    boolean threads =
        compile.isNvcc()
            && host.target instanceof Target.Cuda cuda
            && Nvcc.hasThreads(cuda.toolkit)
            && !options.anyMatches("(--threads|-t)(=?\\d+)?");
    Step.Tool tool =
        new Step.Tool(
            compile.program,
            compile.launcher,
            directory,
            all,
            UTF_8,
            threads ? jobs : 1,
            "--threads",
            source -> 1,
            null);

    Map<String, String> settings = host.identity(false);
    settings.put("its folder", relocated(directory.toString()));
    settings.put(
        "the launcher", Hashes.of(compile.launcher.stream().map(this::relocated).toList()));
    settings.put("the environment", Hashes.of(List.of(relocated(more.toString()))));
    if (options.anyMatches(".*=native.*")) {
      settings.put(PROCESSOR, SourceGroup.processor());
    }
    List<String> searched = new ArrayList<>(options.includeFolders());
    searched.addAll(plan.systemFolders());
    searched.add(".");
    // A sub-build may set a variable such as CPATH.
    more.values().forEach(value -> searched.addAll(List.of(value.split(":"))));

    String output = project.argument(objects.resolve(name));
    List<String> arguments = new ArrayList<>(List.of("-o", output));
    compile.arguments.forEach(argument -> arguments.add(relocated(argument)));
    List<String> inputs = options.files().stream().map(names(directory)).toList();
    Step.Discovery discovery = discovery(compile, host, tool, searched);
    return new Step(
        Disk.portable(name), tool, arguments, inputs, List.of(output), settings, discovery);
  }

  /**
   * The preprocessed source tells whether the object depends on where the checkout is. nvcc can
   * keep it. Another compiler is run a second time beside the first, which also lists the headers
   * behind a precompiled one.
   */
  private Step.Discovery discovery(
      Compile compile, HostToolchain host, Step.Tool tool, List<String> searched) {
    OptionWords options = compile.options;
    boolean nvcc = compile.isNvcc();
    boolean assembles = !options.anyMatches("--?(ptx|cubin|fatbin|optix-ir)|c(\\+\\+)?-header");
    boolean launched = !compile.launcher.isEmpty();
    CompileReport report = new CompileReport(host, nvcc, assembles, launched, options);
    List<String> reporting = new ArrayList<>(report.forAssembler());
    if (nvcc) {
      reporting.addAll(report.forHeaders(Step.SCRATCH));
      reporting.addAll(launched ? List.of() : List.of("--keep", "--keep-dir", Step.SCRATCH));
    }
    AtomicReference<ProcessResult> preprocessed = new AtomicReference<>();
    return new Step.Discovery(
        reporting,
        call -> {
          checkPreprocessed(compile, preprocessed.get());
          List<String> files = new ArrayList<>(options.files());
          files.addAll(report.files(call, tool.directory()));
          files.removeIf(
              file -> tool.directory().resolve(file).normalize().startsWith(call.scratch()));
          files.addAll(paths.inputs(options, call.scratch(), nvcc));
          return Dependencies.of(files, searched, report.coverage(call), names(tool.directory()));
        },
        ProcessResult::output,
        scratch -> preprocessed.set(nvcc ? null : preprocess(compile, tool, report, scratch)));
  }

  private ProcessResult preprocess(
      Compile compile, Step.Tool tool, CompileReport report, Path scratch) {
    List<String> line = new ArrayList<>(List.of(compile.program));
    line.addAll(report.forHeaders(scratch.toString()));
    line.addAll(List.of("-w", "-E", "-o", scratch.resolve("preprocessed.ii").toString()));
    line.addAll(compile.arguments);
    Collections.replaceAll(line, "-emit-pch", "-E");
    return toolchain.machine.runner().run(new Command(line, tool.directory(), tool.environment()));
  }

  private static void checkPreprocessed(Compile compile, @Nullable ProcessResult result) {
    if (result != null && !result.succeeded()) {
      throw new CudaException(
          compile.program + " compiled a source, but failed to preprocess it with -E:",
          result.tail(10),
          "If a file changed meanwhile, build again. If not, remove the option that -E refuses.");
    }
  }

  /** Empty for a compiler whose reads we cannot ask for. */
  private Optional<HostToolchain> toolchainOf(Compile compile) {
    Path program = Path.of(compile.program);
    if (compile.isNvcc() || program.equals(toolchain.compiler.path())) {
      return Optional.of(toolchain).filter(each -> plan.compilers().contains(compile.program));
    }
    boolean runs = program.isAbsolute() && Disk.isExecutable(program);
    return runs ? toolchains.computeIfAbsent(program, this::probe) : Optional.empty();
  }

  private Optional<HostToolchain> probe(Path program) {
    try {
      HostCompiler compiler = GnuProbe.identify(toolchain.machine, program);
      return Optional.of(HostToolchain.of(toolchain.machine, toolchain.target, compiler));
    } catch (CudaException notGccOrClang) {
      return Optional.empty();
    }
  }

  private String relocated(String word) {
    return checkout.matcher(word).replaceAll(Step.CHECKOUT);
  }

  /** A file in the checkout goes by its path through the top, as each must check its own copy. */
  private UnaryOperator<String> names(Path directory) {
    UnaryOperator<String> fromTop = Dependencies.spellings(directory, project.folders().root());
    String up = project.argument(project.folders().root());
    return name -> {
      String path = fromTop.apply(name);
      if (up.equals(".") || new File(path).isAbsolute()) {
        return path;
      }
      return path.equals(".") ? up : up + "/" + path;
    };
  }

  /** What each object in the build folder was made from. */
  public Map<Path, Dependencies> compiled() {
    return compiled;
  }

  /** Whether a compiler ran whose reads the engine does not know. */
  public boolean passedAnyOn() {
    return passedOn;
  }

  public void report(Log log) {
    if (restored.get() > 0) {
      log.info(restored + " of " + (restored.get() + started.get()) + " objects are in the cache");
    }
    paths.suggestPrefixMap(log);
  }
}
