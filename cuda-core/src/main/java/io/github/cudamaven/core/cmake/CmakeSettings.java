package io.github.cudamaven.core.cmake;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.direct.BuildTools;
import io.github.cudamaven.core.direct.DriverStub;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.jni.JniHeaders;
import io.github.cudamaven.core.project.Settings;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.HostCompiler;
import io.github.cudamaven.core.toolkit.Toolkit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The cache variables and the environment that make any kind of CMake project use the target's
 * tools.
 */
final class CmakeSettings {
  // Values reach it as cache variables, so that no user's text is ever CMake code.
  private static final String PROJECT_INCLUDE =
      """
      include_guard(GLOBAL)
      include_directories(${CUDA_MAVEN_INCLUDE_DIRECTORIES})
      add_compile_definitions(${CUDA_MAVEN_DEFINITIONS})
      add_link_options(${CUDA_MAVEN_LINK_OPTIONS})
      """;

  final Map<String, String> variables = new LinkedHashMap<>();
  final Map<String, String> environment;

  private final BuildTools tools;
  private final Target target;
  private final Host host;

  CmakeSettings(BuildTools tools, Settings settings, Engine engine, boolean makesDriverStub) {
    this.tools = tools;
    this.target = tools.target();
    this.host = tools.machine().host();
    environment = tools.environment();
    environment
        .keySet()
        .removeIf(
            name ->
                name.matches(
                    "CUDA_PATH.*|CUDA_HOME|CUDA_ROOT|CUDAToolkit_ROOT|CUDACXX|CUDAHOSTCXX|CMAKE_GENERATOR.*"));
    variables.put("CMAKE_BUILD_TYPE", buildType(target));
    variables.put("CMAKE_EXPORT_COMPILE_COMMANDS", "ON");
    variables.put("CMAKE_POSITION_INDEPENDENT_CODE", "ON");
    // The libraries are taken from the build tree, whose RPATH would be absolute. ld reads this
    // variable instead.
    variables.put("CMAKE_SKIP_RPATH", "ON");
    environment.put("LD_RUN_PATH", "$ORIGIN");
    variables.put("HAVE_CUDA", target.toolkit() == null ? "OFF" : "ON");
    addCompilers(settings);
    addProjectInclude(settings, addJdk());
    if (target.toolkit() == null) {
      variables.putAll(
          new TreeMap<>(
              Map.of(
                  "CMAKE_CUDA_COMPILER",
                  "NOTFOUND",
                  "CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit",
                  "ON",
                  "CMAKE_DISABLE_FIND_PACKAGE_CUDA",
                  "ON")));
    } else {
      addToolkit(
          target.toolkit(),
          settings,
          makesDriverStub ? List.of(DriverStub.folder(tools, engine)) : List.of());
    }
  }

  static String buildType(Target target) {
    return target.isDebug() ? "Debug" : "Release";
  }

  private void addCompilers(Settings settings) {
    HostCompiler compiler = tools.compiler();
    Path c =
        compiler
            .path()
            .resolveSibling(
                Disk.name(compiler.path()).replace("clang++", "clang").replace("g++", "gcc"));
    put("CMAKE_CXX_COMPILER", compiler.path());
    if (Files.exists(c) && (compiler.isMsvc() || !c.equals(compiler.path()))) {
      put("CMAKE_C_COMPILER", c);
    }
    if (compiler.isMsvc()) {
      variables.put("CMAKE_POLICY_DEFAULT_CMP0091", "NEW");
      variables.put("CMAKE_MSVC_RUNTIME_LIBRARY", "MultiThreaded");
    }
    if (target.platform() != host.platform()) {
      variables.put("CMAKE_SYSTEM_NAME", target.platform().isWindows() ? "Windows" : "Linux");
      variables.put("CMAKE_SYSTEM_PROCESSOR", target.variant().fill("{arch}"));
    }
    if (target.platform().isWindows()) {
      variables.put("CMAKE_POSITION_INDEPENDENT_CODE", "OFF");
    }
    target
        .options()
        .launcher()
        .forEach(
            launcher ->
                Stream.of("C", "CXX", "CUDA")
                    .forEach(
                        language ->
                            variables.put("CMAKE_" + language + "_COMPILER_LAUNCHER", launcher)));
    // CMake pastes flags into shell commands, so what it cannot take safely is refused.
    if (!settings.compilerOptions().isEmpty()) {
      environment.put("CXXFLAGS", flags(settings.compilerOptions(), "compilerOptions"));
    }
  }

  private static String flags(List<String> options, String element) {
    options.stream()
        .filter(option -> !option.matches("[\\w@+=:,./-]+"))
        .findFirst()
        .ifPresent(
            option -> {
              throw UserInput.invalid(
                  "With CMake, an item of <" + element + ">",
                  option,
                  "Set it in CMakeLists.txt instead.");
            });
    return String.join(" ", options);
  }

  /**
   * FindJNI insists on AWT, which a headless JDK lacks, and searches the wrong places in a cross
   * build.
   */
  private List<Path> addJdk() {
    List<Path> folders = JniHeaders.jdkFolders(host, target.platform(), target.workFolder());
    put("JAVA_HOME", host.javaHome());
    environment.put("JAVA_HOME", host.javaHome().toString());
    put("JAVA_INCLUDE_PATH", folders.get(0));
    put("JAVA_INCLUDE_PATH2", folders.get(1));
    put("JAVA_AWT_INCLUDE_PATH", folders.get(0));
    if (target.platform() != host.platform()) {
      Stream.of("JVM", "AWT").forEach(name -> variables.put("JAVA_" + name + "_LIBRARY", "m"));
    } else if (!host.isWindows() && !Files.exists(host.javaHome().resolve("lib/libjawt.so"))) {
      put("JAVA_AWT_LIBRARY", host.javaHome().resolve("lib/server/libjvm.so"));
    }
    return folders;
  }

  private void addProjectInclude(Settings settings, List<Path> jdk) {
    put(
        "CMAKE_PROJECT_INCLUDE",
        Disk.write(target.workFolder().resolve("cuda-maven.cmake"), PROJECT_INCLUDE));
    put("JNI_HEADERS_DIR", target.project().jniHeaders());
    variables.put(
        "CUDA_MAVEN_INCLUDE_DIRECTORIES",
        list(
            Stream.of(settings.includeFolders(), List.of(target.project().jniHeaders()), jdk)
                .flatMap(List::stream)
                .toList()));
    List<String> defines =
        new ArrayList<>(target.toolkit() == null ? List.of() : List.of("HAVE_CUDA=1"));
    defines.addAll(
        settings.defines().entrySet().stream()
            .map(define -> define.getKey() + "=" + define.getValue())
            .toList());
    defines.stream()
        .filter(define -> !define.matches("[\\w=:./+-]+"))
        .findFirst()
        .ifPresent(
            define -> {
              throw UserInput.invalid(
                  "With CMake, an item of <defines>",
                  define,
                  "Pass it in <cmakeVariables>, and write it to a header with configure_file.");
            });
    variables.put("CUDA_MAVEN_DEFINITIONS", String.join(";", defines));
    List<String> link = new ArrayList<>();
    if (!tools.compiler().isMsvc()) {
      tools
          .runtimeLinkFlags()
          .forEach(
              flag ->
                  link.add(
                      flag.startsWith("-specs=")
                          ? "-specs=" + Disk.portable(tools.specsFile())
                          : flag));
      link.addAll(
          target.platform().isWindows()
              ? List.of("-Wl,--no-insert-timestamp")
              : List.of("-Wl,--as-needed", "-Wl,--exclude-libs,libcudart_static.a:libstdc++.a"));
    }
    link.addAll(settings.linkerOptions());
    variables.put(
        "CUDA_MAVEN_LINK_OPTIONS",
        link.stream()
            .map(
                option ->
                    "$<HOST_LINK:"
                        + option.replace(">", "$<ANGLE-R>").replace(",", "$<COMMA>")
                        + ">")
            .collect(joining(";")));
  }

  private void addToolkit(Toolkit toolkit, Settings settings, List<Path> stubs) {

    put("CMAKE_CUDA_COMPILER", toolkit.nvcc());
    put("CMAKE_CUDA_HOST_COMPILER", tools.compiler().path());
    variables.put(
        "CMAKE_CUDA_ARCHITECTURES",
        target.architectures().stream()
            .map(each -> each.target() + (each.isPtx() ? "-virtual" : "-real"))
            .collect(joining(";")));
    variables.put(
        "CMAKE_CUDA_RUNTIME_LIBRARY",
        switch (target.options().runtime()) {
          case STATIC -> "Static";
          case SHARED -> "Shared";
          case NONE -> "None";
        });
    put("CUDAToolkit_ROOT", toolkit.home());
    variables.put("CMAKE_LIBRARY_PATH", list(stubs));
    List<String> nvccFlags = new ArrayList<>(List.of("-Wno-deprecated-gpu-targets"));
    if (tools.compiler().isMsvc()) {
      nvccFlags.add("--use-local-env");
    }
    nvccFlags.addAll(settings.nvccOptions());
    environment.put("CUDAFLAGS", flags(nvccFlags, "nvccOptions"));
    // The rest is for the old FindCUDA.
    put("CUDA_TOOLKIT_ROOT_DIR", toolkit.home());
    put("CUDA_HOST_COMPILER", tools.compiler().path());
    variables.put(
        "CUDA_NVCC_FLAGS",
        Stream.of(
                BuildTools.gencode(target.architectures()),
                nvccFlags,
                target.platform().isWindows() ? List.<String>of() : List.of("-Xcompiler=-fPIC"))
            .flatMap(List::stream)
            .collect(joining(";")));
    variables.put(
        "CUDA_USE_STATIC_CUDA_RUNTIME",
        target.options().runtime() == Target.CudaRuntime.STATIC ? "ON" : "OFF");
    environment.put("CUDA_PATH", toolkit.home().toString());
    environment.put("CUDA_BIN_PATH", Disk.parent(toolkit.nvcc()).toString());
    environment.put(
        "CUDA_INC_PATH",
        toolkit.includeFolders().stream()
            .map(Path::toString)
            .collect(joining(host.pathSeparator())));
    environment.put(
        "CUDA_LIB_PATH",
        Stream.concat(toolkit.libraryFolders().stream(), stubs.stream())
            .map(Path::toString)
            .collect(joining(host.pathSeparator())));
  }

  private void put(String name, Path path) {
    variables.put(name, Disk.portable(path));
  }

  private static String list(List<Path> paths) {
    return paths.stream().map(Disk::portable).collect(joining(";"));
  }
}
