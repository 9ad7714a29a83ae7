package io.github.cudamaven.loader;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import programs.Lib;

/**
 * A module with the library x and the kernel k, as a user's JVM gets it: the entries of its main
 * jar, its natives jars, and the classes of the package programs.
 */
final class Application {
  static final String DIGEST = "0123456789abcdef".repeat(4);
  static final String LIB = "programs.Lib";
  static final String JNI = "int Java_programs_Lib_value(void) { return %s; }\n";
  static final Path LOADER = location(CudaLoader.class);
  static final Path PROGRAMS = location(Lib.class);

  final Path root;
  final Path classes;
  final Path extracted;
  final List<NativesJar> jars = new ArrayList<>();
  final List<Path> moreClassPath = new ArrayList<>();
  final Map<String, String> environment = new HashMap<>(Map.of("PATH", "/usr/bin:/bin"));
  private final String artifactId;

  Application(Path root) throws IOException {
    this(root, "a", LIB);
  }

  /** {@code caller} is the class that the build saw call CudaLoader. */
  Application(Path root, String artifactId, String caller) throws IOException {
    this.root = Files.createDirectories(root).toRealPath();
    this.artifactId = artifactId;
    classes = this.root.resolve("classes");
    extracted = this.root.resolveSibling("extracted");
    // This hides the toolkits that the plugin has installed for the user.
    environment.put("XDG_CACHE_HOME", this.root.toString());

    String module = "META-INF/cuda/g/" + artifactId + "/";
    Tools.write(
        classes.resolve(module + "module.properties"),
        """
        format=1
        groupId=g
        artifactId=%s
        version=1.0
        sourceDigest=%s
        classifierTemplate={platform}-{variant}
        jars=linux-x86_64-cpu:linux-x86_64-cpu,macos-aarch64-cpu:macos-aarch64-cpu
        by-library=x,core
        by-kernel=k
        """
            .formatted(artifactId, DIGEST));
    for (String pointer :
        List.of("by-library/x", "by-library/core", "by-kernel/k", "by-caller/" + caller)) {
      Tools.write(classes.resolve("META-INF/cuda/" + pointer), "format=1\nmodules=" + module);
    }
  }

  private static Path location(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new AssertionError(e);
    }
  }

  /** Starts a jar, which replaces an earlier one of this variant once it is written. */
  NativesJar jar(String variant) {
    NativesJar jar = new NativesJar(root, artifactId, variant);
    jars.removeIf(other -> other.file.equals(jar.file));
    jars.add(jar);
    return jar;
  }

  NativesJar cpuJar() {
    return jar("linux-x86_64-cpu");
  }

  NativesJar cudaJar(String version) {
    NativesJar jar = jar("linux-x86_64-cuda" + version.substring(0, 2));
    jar.manifest.put("cudaVersion", version);
    return jar;
  }

  Path compile(String path, String source, Object... options) throws IOException {
    return Tools.sharedLibrary(root.resolve(path), ".c", source, options);
  }

  Path compileCxx(String path, String source, Object... options) throws IOException {
    return Tools.sharedLibrary(root.resolve(path), ".cpp", source, options);
  }

  /** Gives it a CPU variant whose native method returns a C expression. */
  Application returning(String declarations, String expression) throws IOException {
    cpuJar().library(compile("libx.so", declarations + JNI.formatted(expression))).write();
    return this;
  }

  /** Compiles into its own classes, which are beside the entries of its main jar. */
  void javac(Object... arguments) {
    Stream<Object> options = Stream.of("-proc:none", "-d", classes, "-cp", LOADER);
    String[] all =
        Stream.concat(options, Stream.of(arguments)).map(Object::toString).toArray(String[]::new);
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, all)).isZero();
  }

  /** Has a script stand in for nvidia-smi, with an answer such as "9.0, 580.95". */
  Application onGpu(String answer) throws IOException {
    Path smi = Tools.script(root.resolve("gpu/nvidia-smi"), "echo '" + answer + "'");
    environment.put("PATH", smi.getParent() + ":/usr/bin:/bin");
    return this;
  }

  String classPath() {
    return Stream.of(
            Stream.of(LOADER, classes, PROGRAMS),
            moreClassPath.stream(),
            jars.stream().map(jar -> jar.file))
        .flatMap(paths -> paths)
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }

  /** Options come before the main class. */
  List<String> javaCommand(String... arguments) {
    return Stream.concat(
            Stream.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Dcuda.loader.directory=" + extracted,
                "-cp",
                classPath()),
            Stream.of(arguments))
        .toList();
  }

  String runJava(String... arguments) throws IOException {
    return Tools.run(environment, javaCommand(arguments)).output();
  }

  Process start(String... arguments) throws IOException {
    return Tools.start(environment, javaCommand(arguments));
  }

  /** Runs Lib through another program, such as prlimit. */
  Tools.Result runUnder(String... program) throws IOException {
    return Tools.run(
        environment, Stream.concat(Stream.of(program), javaCommand(LIB).stream()).toList());
  }

  /** What tryLoad says of the library, and which of NVIDIA's files the process has mapped. */
  String report(String... options) throws IOException {
    return runJava(
        Stream.concat(Stream.of(options), Stream.of(LIB, "report")).toArray(String[]::new));
  }

  String sideBySide(Object... arguments) throws IOException {
    return runJava(
        Stream.concat(Stream.of("programs.SideBySide"), Stream.of(arguments).map(Object::toString))
            .toArray(String[]::new));
  }

  /** The first extracted file of a name. */
  Path extracted(String name) throws IOException {
    return extractedFiles().stream().filter(file -> file.endsWith(name)).findFirst().orElseThrow();
  }

  /** The files that have been extracted, sorted. */
  List<Path> extractedFiles() throws IOException {
    try (Stream<Path> files = Files.walk(Files.createDirectories(extracted))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
