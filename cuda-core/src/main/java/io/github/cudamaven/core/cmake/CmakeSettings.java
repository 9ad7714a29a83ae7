package io.github.cudamaven.core.cmake;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.compiler.DriverStub;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.compiler.Nvcc;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.jni.JniHeaders;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.Toolkit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
      add_compile_options(${CUDA_MAVEN_COMPILE_OPTIONS})
      add_link_options(${CUDA_MAVEN_LINK_OPTIONS})
      """;

  final Map<String, String> variables = new LinkedHashMap<>();
  final Map<String, String> environment;

  private final HostToolchain toolchain;
  private final Target target;
  private final Host host;

  CmakeSettings(HostToolchain toolchain, Flags user, Engine engine) {
    this.toolchain = toolchain;
    target = toolchain.target;
    host = toolchain.machine.host();
    Flags flags = toolchain.complete(user, Disk::portable);
    environment = toolchain.environment();
    environment
        .keySet()
        .removeIf(
            name ->
                name.matches(
                    "CUDA_PATH.*|CUDA_HOME|CUDA_ROOT|CUDAToolkit_ROOT|CUDACXX|CUDAHOSTCXX|CMAKE_GENERATOR.*"));
    variables.put("CMAKE_BUILD_TYPE", buildType(target));
    variables.put("CMAKE_EXPORT_COMPILE_COMMANDS", "ON");
    variables.put("CMAKE_POSITION_INDEPENDENT_CODE", target.platform().isWindows() ? "OFF" : "ON");
    // The libraries are taken from the build tree, whose RPATH would be absolute. ld reads this
    // variable instead.
    variables.put("CMAKE_SKIP_RPATH", "ON");
    environment.put("LD_RUN_PATH", "$ORIGIN");
    variables.put("HAVE_CUDA", target instanceof Target.Cuda ? "ON" : "OFF");
    addCompilers(flags);
    addProjectInclude(flags, addJdk());
    if (target instanceof Target.Cuda cuda) {
      addToolkit(cuda, flags, engine);
    } else {
      variables.put("CMAKE_CUDA_COMPILER", "NOTFOUND");
      variables.put("CMAKE_DISABLE_FIND_PACKAGE_CUDA", "ON");
      variables.put("CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit", "ON");
    }
  }

  static String buildType(Target target) {
    return target.isDebug() ? "Debug" : "Release";
  }

  private void addCompilers(Flags flags) {
    put("CMAKE_CXX_COMPILER", toolchain.compiler.path());
    variables.putAll(toolchain.cmakeVariables());
    if (target.platform() != host.platform()) {
      variables.put("CMAKE_SYSTEM_NAME", target.platform().isWindows() ? "Windows" : "Linux");
      variables.put("CMAKE_SYSTEM_PROCESSOR", target.variant().fill("{arch}"));
    }
    for (String launcher : target.options().launcher()) {
      for (String language : List.of("C", "CXX", "CUDA")) {
        variables.put("CMAKE_" + language + "_COMPILER_LAUNCHER", launcher);
      }
    }
    if (!flags.compilerOptions().isEmpty()) {
      environment.put("CXXFLAGS", plainWords(flags.compilerOptions(), Option.COMPILER_OPTIONS));
    }
  }

  /** CMake pastes flags into shell commands, so what it cannot take safely is refused. */
  private static String plainWords(List<String> words, Option option) {
    for (String word : words) {
      if (!word.matches("[\\w@+=:,./-]+")) {
        throw CudaException.invalid(
            "With CMake, an item of " + option, word, "Set it in CMakeLists.txt instead.");
      }
    }
    return String.join(" ", words);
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

  private void addProjectInclude(Flags flags, List<Path> jdk) {
    put(
        "CMAKE_PROJECT_INCLUDE",
        Disk.write(target.workFolder().resolve("cuda-maven.cmake"), PROJECT_INCLUDE));
    put("JNI_HEADERS_DIR", target.project().jniHeaders());
    Flags withJni = flags.including(List.of(target.project().jniHeaders())).including(jdk);
    variables.put("CUDA_MAVEN_INCLUDE_DIRECTORIES", list(withJni.includeFolders()));
    List<String> defines = new ArrayList<>();
    flags.defines().forEach((name, value) -> defines.add(name + "=" + value));
    for (String define : defines) {
      if (!define.matches("[\\w=:./+-]+")) {
        throw CudaException.invalid(
            "With CMake, an item of " + Option.DEFINES,
            define,
            "Pass it in "
                + Option.CMAKE_VARIABLES
                + ", and write it to a header with configure_file.");
      }
    }
    variables.put("CUDA_MAVEN_DEFINITIONS", String.join(";", defines));
    List<String> link = new ArrayList<>();
    // A direct build hides these with its list of exports.
    if (!target.platform().isWindows()) {
      link.add("-Wl$<COMMA>--exclude-libs$<COMMA>libcudart_static.a:libstdc++.a");
    }
    flags
        .linkerOptions()
        .forEach(option -> link.add(option.replace(">", "$<ANGLE-R>").replace(",", "$<COMMA>")));
    if (toolchain.compiler.linkerWritesDepfile()) {
      link.add("-Wl$<COMMA>--dependency-file=$<TARGET_PROPERTY:NAME>" + CmakeOutputs.LINK_DEPFILE);
      // CMake 3.27 and later would ask for a file of their own, and a linker writes only one.
      variables.put("CMAKE_LINK_DEPENDS_USE_LINKER", "OFF");
    }
    variables.put(
        "CUDA_MAVEN_LINK_OPTIONS",
        link.stream().map(option -> "$<HOST_LINK:" + option + ">").collect(joining(";")));
    List<String> reporting = new ArrayList<>();
    for (String flag : toolchain.reportingFlags()) {
      // clang-tidy and include-what-you-use get the compiler's flags, and refuse this one.
      for (String language : List.of("C", "CXX")) {
        String linter =
            "$<TARGET_PROPERTY:%1$s_CLANG_TIDY>$<TARGET_PROPERTY:%1$s_INCLUDE_WHAT_YOU_USE>"
                .formatted(language);
        reporting.add(
            "$<$<AND:$<COMPILE_LANG_AND_ID:%s,GNU>,$<NOT:$<BOOL:%s>>>:%s>"
                .formatted(language, linter, flag));
      }
      reporting.add("$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=" + flag + ">");
    }
    variables.put("CUDA_MAVEN_COMPILE_OPTIONS", String.join(";", reporting));
  }

  private void addToolkit(Target.Cuda cuda, Flags flags, Engine engine) {
    Toolkit toolkit = cuda.toolkit;
    List<Path> stubs =
        target.platform().isWindows()
            ? List.of()
            : List.of(DriverStub.folder(toolchain, toolkit, engine));
    put("CMAKE_CUDA_COMPILER", toolkit.nvcc());
    put("CMAKE_CUDA_HOST_COMPILER", toolchain.compiler.path());
    variables.put(
        "CMAKE_CUDA_ARCHITECTURES",
        cuda.architectures.stream()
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
    environment.put("CUDAFLAGS", plainWords(flags.nvccOptions(), Option.NVCC_OPTIONS));
    // The rest is for the old FindCUDA.
    put("CUDA_TOOLKIT_ROOT_DIR", toolkit.home());
    put("CUDA_HOST_COMPILER", toolchain.compiler.path());
    variables.put(
        "CUDA_NVCC_FLAGS",
        Stream.of(
                Nvcc.gencode(cuda.architectures),
                toolchain.reportingFlags().stream().map(flag -> "-Xcompiler=" + flag).toList(),
                flags.nvccOptions(),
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
