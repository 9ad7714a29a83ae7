package io.github.cudamaven.core;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.cudamaven.core.audit.Policy;
import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.goal.AssembleGoal;
import io.github.cudamaven.core.goal.BuildGoal;
import io.github.cudamaven.core.goal.BuildRequest;
import io.github.cudamaven.core.goal.Built;
import io.github.cudamaven.core.goal.GoalContext;
import io.github.cudamaven.core.goal.PackedJar;
import io.github.cudamaven.core.goal.RunState;
import io.github.cudamaven.core.goal.VariantRequest;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.jni.JavaClasses;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Downloads;
import io.github.cudamaven.core.process.FolderLock;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.process.ProcessRunner;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Coordinates;
import io.github.cudamaven.core.project.DeclaredOptions;
import io.github.cudamaven.core.project.Excludes;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.Folders;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.release.Assembly;
import io.github.cudamaven.core.release.Inspection;
import io.github.cudamaven.core.release.Report;
import io.github.cudamaven.core.release.Repository;
import io.github.cudamaven.core.toolkit.ToolkitSearch;
import io.github.cudamaven.loader.CudaLoader;
import io.github.cudamaven.loader.format.Platform;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A small project on disk, built by the real tools as the build goal would. Tests set the fields.
 */
public final class Workspace {
  public static final String JNI =
      "#include \"Lib.h\"\nJNIEXPORT jint JNICALL Java_Lib_value(JNIEnv*, jclass) { return %s; }\n";
  public static final String KERNEL = "__global__ void kernel(int* p) { *p = 1; }\n";

  public final Path root;
  public final Map<String, String> environment =
      new HashMap<>(Map.of("PATH", "/usr/bin:/bin", "HOME", System.getProperty("user.home")));
  public final Map<String, String> defines = new TreeMap<>();
  public final List<String> log = new CopyOnWriteArrayList<>();
  public final List<List<String>> commands = new CopyOnWriteArrayList<>();
  public final List<String> toolkits = new ArrayList<>();
  public final List<Path> includes = new ArrayList<>();
  public final List<String> links = new ArrayList<>();
  public final List<String> nvccOptions = new ArrayList<>();
  public final List<String> compilerOptions = new ArrayList<>();
  public final List<String> linkerOptions = new ArrayList<>();
  public final List<String> sourceExcludes = new ArrayList<>();
  public final List<String> allow = new ArrayList<>();
  public final List<String> bundled = new ArrayList<>();
  public final List<String> provided = new ArrayList<>();
  public final List<Library> libraries = new ArrayList<>();
  public final Set<Library.Mode> modes = new TreeSet<>();
  public final List<Path> moreClassPath = new ArrayList<>();
  public String system = Platform.hostName();
  public final Map<String, Path> attached = new TreeMap<>();
  private final Map<Option, Object> typed = new HashMap<>();
  public String version = "1.0";
  public Consumer<String> listener = message -> {};
  public Path cache;
  public Path top;
  public Path systemRoot;
  public String artifactId = "a";
  public String versions = "none";
  public String platforms = "";
  public String architectures = "80-real";
  public String hostCompiler;
  public String maxGlibc;
  public String matchRelease;
  public String components;
  public boolean sharesProbes = true;
  public boolean provision;
  public boolean deploying;
  public boolean offline;
  public List<String> launcher = List.of();
  public CmakeProject cmake;
  public KernelFormat kernelFormat = KernelFormat.FATBIN;
  public Target.KernelCompiler kernelCompiler = Target.KernelCompiler.NVCC;
  public Target.BuildType buildType = Target.BuildType.RELEASE;
  public Target.CudaRuntime runtime = Target.CudaRuntime.STATIC;
  public Naming naming = Naming.DEFAULT;
  public Repository repository = coordinates -> Optional.empty();
  public ProcessRunner runner = new LocalProcessRunner();
  public RunState runState = new RunState();
  public Downloads downloads = ArchiveServer::fetchFromLoopback;
  public List<PackedJar> results = List.of();
  public Consumer<Built> placement = built -> StandInMojo.place(this, built);
  public final List<String> debugLog = new CopyOnWriteArrayList<>();

  /** The machine's own toolkits are hidden: a test sees those that it names. */
  public Workspace(Path root) {
    this.root = Disk.real(Disk.folder(root));
    cache = this.root.resolveSibling("cache");
    systemRoot = Disk.folder(this.root.resolveSibling("system"));
    write("pom.xml", "");
    Installed.program("g++");
  }

  /** With the class Lib, whose one native method returns a C expression. */
  public static Workspace withLibrary(Path root, String expression) {
    Workspace space = new Workspace(root);
    Javac.addLib(space);
    return space.source("jni.cpp", JNI.formatted(expression));
  }

  public Workspace cuda(String version) {
    versions = version;
    toolkits.add(Installed.toolkit(version).toString());
    return this;
  }

  public Path write(String path, String text) {
    return Disk.write(root.resolve(path), text);
  }

  public Workspace source(String name, String text) {
    write("src/main/cuda/" + name, text);
    return this;
  }

  public Workspace java(String name, String text, String... options) {
    Javac.compile(write("src/main/java/" + name + ".java", text), project().classes(), options);
    return this;
  }

  public Machine machine() {
    if (sharesProbes) {
      SharedProbes.copyTo(cache);
    }
    Host host =
        new Host(
            system, environment, systemRoot, systemRoot, Path.of(System.getProperty("java.home")));
    return new Machine(
        host,
        new RecordingRunner(this),
        downloads,
        cache,
        offline,
        (level, message) -> {
          if (level != Log.Level.DEBUG) {
            log.add(level + " " + message);
            listener.accept(message);
          } else {
            debugLog.add(message);
          }
        });
  }

  public Project project() {
    Path target = root.resolve("target");
    return new Project(
        Coordinates.of("g", artifactId, version),
        artifactId + "-" + version,
        new Folders(
            root,
            top == null ? root : top,
            target,
            target.resolve("classes"),
            target.resolve("test-classes")),
        Project.Scope.MAIN,
        Instant.parse("2026-01-01T00:00:00Z"));
  }

  /** Adds a library with the flags that the module has now. */
  public Workspace library(String name, Path sources) {
    libraries.add(
        new Library(name, List.of(sources), flags(), List.of(), Set.of(), null, excludes()));
    return this;
  }

  public Flags flags() {
    return new Flags(
        defines,
        List.copyOf(includes),
        links,
        List.copyOf(nvccOptions),
        List.copyOf(compilerOptions),
        linkerOptions);
  }

  public Sources sources() {
    Path folder = root.resolve("src/main/cuda");
    List<Library> all =
        !libraries.isEmpty() || cmake != null || !Files.exists(folder)
            ? libraries
            : List.of(
                new Library("x", List.of(folder), flags(), List.of(), modes, null, excludes()));
    return new Sources(
        all,
        cmake,
        root.resolve("src/main/kernels"),
        kernelFormat,
        flags(),
        bundled,
        null,
        List.of(),
        excludes(),
        List.of());
  }

  private Excludes excludes() {
    return Excludes.of(
        List.of(cmake == null ? root.resolve("src/main/cuda") : cmake.sourceFolder()),
        sourceExcludes);
  }

  private Target.Options options() {
    return new Target.Options(
        buildType,
        runtime,
        policy().maxGlibc(),
        launcher,
        naming,
        Target.JarLayout.SEPARATE,
        kernelCompiler,
        false);
  }

  public NativeSources code() {
    return NativeSources.read(
        machine(),
        new NativeInputs(project(), sources()),
        options(),
        DeclaredOptions.NONE,
        JavaClasses.scan(project().classes()));
  }

  public Configuration configuration() {
    return new Configuration()
        .set(Option.JOBS, 2)
        .set(Option.ALLOW, allow)
        .set(Option.MAX_GLIBC, maxGlibc)
        .set(Option.PROVIDED_LIBRARIES, provided)
        .set(Option.TOOLKITS, toolkits)
        .set(Option.PROVISION, provision)
        .set(Option.CUDA_VERSION, versions)
        .set(Option.PLATFORMS, platforms)
        .set(Option.ARCHITECTURES, architectures)
        .set(Option.HOST_COMPILER, hostCompiler)
        .set(Option.COMPONENTS, components)
        .set(Option.KERNEL_COMPILER, kernelCompiler)
        .set(Option.DEPLOYING, deploying)
        .set(Option.MATCH_RELEASE, matchRelease);
  }

  /**
   * From the first call on, builds read every setting from these options, as the goal does, and not
   * from the fields.
   */
  public Workspace set(Option option, Object value) {
    typed.put(option, value);
    return this;
  }

  public GoalContext context() {
    Configuration configuration = configuration().set(Option.LIBRARY_NAME, "x");
    typed.forEach(configuration::set);
    return new GoalContext(
        configuration,
        machine(),
        repository,
        runState,
        Set.copyOf(attached.values()),
        DeclaredOptions.NONE);
  }

  /**
   * Runs the build goal in a new run, and then packs the classes as the jar plugin would. Returns
   * the main jar.
   */
  public Path packageAll() {
    attached.clear();
    build();
    attached.putAll(StandInMojo.attachments(this));
    Path jar = project().folders().build().resolve(project().finalName() + ".jar");
    return Jars.pack(jar, project().classes());
  }

  public Assembly.Result assemble(Path mainJar) {
    Assembly.Result result =
        new AssembleGoal(context(), project()).run(Set.of(), mainJar).orElseThrow();
    attached.putAll(result.jars());
    StandInMojo.replaceMainJar(result, mainJar);
    return result;
  }

  public Policy policy() {
    return Policy.from(configuration());
  }

  public ToolkitSearch search() {
    return ToolkitSearch.from(configuration());
  }

  /** Returns the first jar, or null if there is none. */
  public Path build() {
    log.clear();
    debugLog.clear();
    commands.clear();
    runState = new RunState(runState.budget);
    GoalContext context = context();
    BuildGoal goal = new BuildGoal(context, project());
    if (typed.isEmpty()) {
      BuildRequest request =
          new BuildRequest(
              project(), sources(), VariantRequest.from(configuration()), options(), policy());
      // All that decides a build is in its configuration.
      context.configuration().set(Option.NAME, request.toString());
      goal = new BuildGoal(context, project(), () -> request);
    }
    try (FolderLock lock = FolderLock.acquire(machine(), project().lockedFolder())) {
      Built built = goal.buildMain();
      results = built.jars();
      placement.accept(built);
    }
    if (sharesProbes) {
      SharedProbes.learnFrom(cache);
    }
    return results.isEmpty() ? null : results.get(0).jar();
  }

  public boolean tookTheShortcut() {
    return debugLog.stream()
        .anyMatch(line -> line.startsWith("Nothing has changed that the last build"));
  }

  /** The message of a build that must fail. */
  public String refusal() {
    Throwable thrown = catchThrowable(this::build);
    assertThat(thrown).isInstanceOf(CudaException.class);
    return thrown.getMessage();
  }

  public String logText() {
    return String.join("\n", log);
  }

  /** The last build's first file. */
  public Path library() {
    return project()
        .workFolder()
        .resolve(
            results.get(0).manifest().variant()
                + "/lib/"
                + results.get(0).manifest().files().get(0).fileName());
  }

  public Binary binary() {
    return NativesJar.read(results.get(0).jar(), "").binaries().get(0);
  }

  public static Path loaderPath() {
    return Stamp.location(CudaLoader.class);
  }

  public String classPath() {
    return Stream.concat(
            Stream.concat(Stream.of(loaderPath(), project().classes()), moreClassPath.stream()),
            results.stream().map(PackedJar::jar))
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }

  /** Options come before the main class. */
  public List<String> javaCommand(String... arguments) {
    return Stream.concat(
            Stream.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Dcuda.loader.directory=" + root.resolveSibling("extracted"),
                "-cp",
                classPath()),
            Arrays.stream(arguments))
        .toList();
  }

  public String runJava(String... arguments) {
    return run(javaCommand(arguments)).output().strip();
  }

  /** What tryLoad says of the library, and which of NVIDIA's files the process has mapped. */
  public String report(String... options) {
    return runJava(
        Stream.concat(Arrays.stream(options), Stream.of("Lib", "report")).toArray(String[]::new));
  }

  public String buildAndRun() {
    build();
    return runJava("Lib");
  }

  public ProcessResult run(List<String> command) {
    return new LocalProcessRunner().run(new Command(command, root, environment));
  }

  /** The output of a command that must succeed. */
  public String exec(Object... command) {
    ProcessResult outcome = run(Arrays.stream(command).map(Object::toString).toList());
    assertThat(outcome.status()).as(outcome.output()).isZero();
    return outcome.output();
  }

  /** A script that this JVM wrote could still be open in another test's child, and not start. */
  public static Path script(Path file, String body) {
    String write = "rm -f \"$0\"; printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\"; chmod +x \"$0\"";
    List<String> line = List.of("/bin/sh", "-ec", write, file.toString(), body);
    Command command = new Command(line, Disk.folder(file.getParent()), System.getenv());
    assertThat(new LocalProcessRunner().run(command).status()).isZero();
    return file;
  }

  public static void link(Path link, Path target) {
    Disk.unchecked(() -> Files.deleteIfExists(link));
    Disk.unchecked(
        () ->
            Files.createSymbolicLink(
                Disk.folder(link.getParent()).resolve(link.getFileName()), target));
  }

  /** Builds the sources through CMake, with more lines for its CMakeLists.txt. */
  public Workspace withCmake(String more) {
    Installed.program("cmake");
    cmake = new CmakeProject(root.resolve("src/main/cuda"), List.of(), null, Map.of(), null);
    return source(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\n"
            + "project(p CXX)\n"
            + "file(GLOB files *.cpp)\n"
            + "add_library(x SHARED ${files})\n"
            + more);
  }

  /** Has the native method return an expression, after some declarations. */
  public Workspace returning(String declarations, String expression) {
    return source("jni.cpp", declarations + "\n" + JNI.formatted(expression));
  }

  public Report inspect(Path file) {
    return new Inspection(repository, policy(), machine().log())
        .inspect(file.toString(), Host.current());
  }

  /** Has a script stand in for nvidia-smi, with an answer such as "9.0, 580.95". */
  public Workspace onGpu(String answer) {
    environment.put(
        "PATH",
        script(root.resolveSibling("gpu/nvidia-smi"), "echo '" + answer + "'").getParent()
            + ":/usr/bin:/bin");
    return this;
  }
}
