package io.github.cudamaven.core.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.compiler.CompileReport;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.compiler.Nvcc;
import io.github.cudamaven.core.compiler.SourceGroup;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.GnuProbe;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the compile commands of one run of Ninja or Make into steps, and has the engine bring each
 * up to date.
 */
public final class LaunchedCompiles {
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
   * @param compiles how many there are at most
   * @param othersWrite whether custom commands run between them
   */
  public record Plan(
      Path folder,
      Predicate<Path> fresh,
      Map<String, String> environment,
      List<String> compilers,
      List<String> systemFolders,
      int compiles,
      boolean othersWrite) {}

  private final HostToolchain toolchain;
  private final Engine engine;
  private final Project project;
  private final Path build;
  private final Path objects;
  private final Plan plan;
  private final Pattern checkout;
  private final PathUse paths;
  private final Map<String, Optional<HostToolchain>> toolchains = new ConcurrentHashMap<>();
  private final Map<Path, Dependencies> compiled = new ConcurrentHashMap<>();
  private final Queue<Engine.Outcome> outcomes = new ConcurrentLinkedQueue<>();
  private final AtomicInteger started = new AtomicInteger();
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
    checkout =
        Pattern.compile(
            Pattern.quote(Disk.portable(project.folders().root())) + "(?![^/=:;,\"' ])");
    paths = new PathUse(toolchain.target);
    long edited = engine.ledger().countOutdated(project.argument(objects) + "/");
    due = Math.max(1, edited > 0 ? (int) edited : plan.compiles());
    engine.expect(plan.compiles());
  }

  /** Returns false for a command that is no plain compile, which must then run as it is. */
  public boolean compile(CompileServer.Request request) {
    Path real = Disk.real(build);
    Path directory =
        request.directory().startsWith(real)
            ? build.resolve(real.relativize(request.directory()))
            : request.directory();
    List<String> words = request.words();
    int output = words.lastIndexOf("-o") + 1;
    // Any other folder outlives this build, and its Ninja or Make needs the compiler's depfile.
    boolean ours = directory.startsWith(build) && plan.fresh().test(directory);
    Path object =
        ours && output > 0 && output < words.size()
            ? directory.resolve(words.get(output)).normalize()
            : null;
    Step step =
        object == null || !object.startsWith(build)
            ? null
            : step(words, directory, request.environment(), object);
    if (step == null) {
      passedOn = true;
      return false;
    }
    // nvcc gets the cores that no other compile needs.
    outcomes.add(
        engine.runNow(
            step,
            () -> started.incrementAndGet() <= due ? Math.max(1, jobs / due) : 1,
            plan.othersWrite()));
    Disk.replace(
        requireNonNull(object),
        copy -> Files.copy(project.basedir().resolve(step.outputs().get(0)), copy));
    compiled.put(object, engine.ledger().read(step.outputs().get(0)));
    return true;
  }

  private @Nullable Step step(
      List<String> words, Path directory, Map<String, String> environment, Path object) {
    // A launcher such as ccache, or a linter, comes first.
    int start =
        IntStream.range(0, words.size())
            .filter(i -> plan.compilers().contains(words.get(i)))
            .findFirst()
            .orElse(0);
    String program = words.get(start);
    boolean nvcc = program.endsWith("/nvcc");
    String output = project.argument(objects.resolve(build.relativize(object)));
    List<String> arguments = withoutDepfile(words.subList(start + 1, words.size()), output);
    OptionWords options = new OptionWords(arguments.subList(2, arguments.size()), directory);
    HostToolchain host = toolchains.computeIfAbsent(program, this::toolchainOf).orElse(null);
    if (host == null
        || !HARMLESS_LAUNCHER.matcher(String.join(" ", words.subList(0, start))).matches()
        || options.files().stream().noneMatch(SOURCE.asMatchPredicate())
        || options.writeMoreFiles()
        || options.anyMatches("--?(arch|gpu-architecture)=native")) {
      return null;
    }
    Map<String, String> more = new TreeMap<>(environment);
    more.entrySet()
        .removeIf(
            each ->
                each.getValue().equals(plan.environment().get(each.getKey()))
                    || SET_BY_MAKE.matcher(each.getKey()).matches());
    Map<String, String> settings = host.identity(false);
    settings.put("its folder", relocated(List.of(directory.toString())).get(0));
    settings.put("the launcher", Hashes.of(relocated(words.subList(0, start))));
    settings.put("the environment", Hashes.of(relocated(List.of(more.toString()))));
    if (options.anyMatches(".*=native.*")) {
      settings.put("the processor", SourceGroup.processor());
    }
    Map<String, String> all = new HashMap<>(plan.environment());
    all.putAll(more);
    boolean threads =
        nvcc
            && host.target instanceof Target.Cuda cuda
            && Nvcc.hasThreads(cuda.toolkit)
            && !options.anyMatches("(--threads|-t)(=?\\d+)?");
    Step.Tool tool =
        new Step.Tool(
            program,
            words.subList(0, start),
            directory,
            all,
            UTF_8,
            threads ? jobs : 1,
            "--threads",
            source -> 1,
            null);
    List<String> searched = new ArrayList<>(options.includeFolders());
    searched.addAll(plan.systemFolders());
    searched.add(".");
    // A sub-build may set a variable such as CPATH.
    more.values().forEach(value -> searched.addAll(List.of(value.split(":"))));
    UnaryOperator<String> names = names(directory);
    return new Step(
        Disk.portable(build.relativize(object)),
        tool,
        relocated(arguments),
        options.files().stream().map(names).toList(),
        List.of(output),
        settings,
        discovery(
            host,
            tool,
            options,
            arguments.subList(2, arguments.size()),
            files -> Dependencies.of(files, searched, Dependencies.Coverage.COMPLETE, names)));
  }

  /** The output comes first. The step writes a depfile of its own. */
  private static List<String> withoutDepfile(List<String> words, String output) {
    List<String> arguments = new ArrayList<>(List.of("-o", output));
    for (int i = 0; i < words.size(); i++) {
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
    return arguments;
  }

  /**
   * The preprocessed source tells whether the object depends on where the checkout is. nvcc can
   * keep it. Another compiler is run once more, which also lists the headers behind a precompiled
   * one.
   */
  private Step.Discovery discovery(
      HostToolchain host,
      Step.Tool tool,
      OptionWords options,
      List<String> arguments,
      Function<List<String>, Dependencies> spelled) {
    boolean nvcc = tool.program().endsWith("/nvcc");
    CompileReport report =
        new CompileReport(
            host,
            nvcc,
            !options.anyMatches("--?(ptx|cubin|fatbin|optix-ir)|c(\\+\\+)?-header"),
            !tool.launcher().isEmpty(),
            options);
    List<String> reporting = new ArrayList<>(report.forAssembler());
    if (nvcc) {
      reporting.addAll(report.forHeaders(Step.SCRATCH));
      reporting.addAll(
          tool.launcher().isEmpty() ? List.of("--keep", "--keep-dir", Step.SCRATCH) : List.of());
    }
    return new Step.Discovery(
        reporting,
        call -> {
          if (!nvcc) {
            List<String> line = new ArrayList<>(List.of(tool.program()));

            line.addAll(report.forHeaders(call.scratch().toString()));
            line.addAll(
                List.of("-w", "-E", "-o", call.scratch().resolve("preprocessed.ii").toString()));
            line.addAll(arguments);
            Collections.replaceAll(line, "-emit-pch", "-E");
            ProcessResult result =
                host.machine.runner().run(new Command(line, tool.directory(), tool.environment()));
            if (!result.succeeded()) {
              throw new CudaException(
                  "A source that was compiled cannot be preprocessed, so it has changed meanwhile:",
                  result.tail(10),
                  "Build again.");
            }
          }
          List<String> files = new ArrayList<>(options.files());
          files.addAll(report.files(call, tool.directory()));
          files.removeIf(
              file -> tool.directory().resolve(file).normalize().startsWith(call.scratch()));
          files.addAll(paths.inputs(options, call.scratch(), nvcc));
          Dependencies read = spelled.apply(files);
          return new Dependencies(
              read.system(), read.project(), read.searchPath(), report.coverage(call));
        });
  }

  /** Empty for a compiler whose reads we cannot ask for. */
  private Optional<HostToolchain> toolchainOf(String program) {
    Path path = Path.of(program);
    if (program.endsWith("/nvcc") || path.equals(toolchain.compiler.path())) {
      return Optional.of(toolchain).filter(each -> plan.compilers().contains(program));
    }
    try {
      return Optional.of(path)
          .filter(file -> file.isAbsolute() && Files.isExecutable(file))
          .map(
              file ->
                  HostToolchain.of(
                      toolchain.machine,
                      toolchain.target,
                      GnuProbe.identify(toolchain.machine, file)));
    } catch (CudaException notGccOrClang) {
      return Optional.empty();
    }
  }

  private List<String> relocated(List<String> words) {
    return words.stream().map(word -> checkout.matcher(word).replaceAll(Step.CHECKOUT)).toList();
  }

  /**
   * A file in the checkout goes by its path through the top, as each checkout must check its own.
   */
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
    long restored = outcomes.stream().filter(Engine.Outcome.RESTORED::equals).count();
    if (restored > 0) {
      log.info(
          restored
              + " of "
              + outcomes.stream().filter(each -> each != Engine.Outcome.KEPT).count()
              + " objects are in the cache");
    }
    paths.suggestPrefixMap(log);
  }
}
