package io.github.cudamaven.plugin;

import io.github.cudamaven.core.audit.Policy;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Settings;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.loader.format.Layout;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.maven.plugins.annotations.Parameter;
import org.codehaus.plexus.configuration.PlexusConfiguration;
import org.jspecify.annotations.Nullable;

/** The parameters that say what a module's native code is, and what its jars must satisfy. */
abstract class SourcesMojo extends ToolkitMojo {
  private static final Instant EARLIEST_TIMESTAMP = Instant.parse("1980-02-01T00:00:00Z");

  /**
   * The library's name: x gives libx.so and x.dll. The default is the artifactId. test-build adds
   * -test to the main library's name.
   */
  @Parameter(property = "cuda.libraryName")
  private @Nullable String libraryName;

  /**
   * The folder of the library's sources, or of its CMakeLists.txt. The default is src/main/cuda;
   * test-build always uses src/test/cuda.
   */
  @Parameter(property = "cuda.sourceDirectory")
  private @Nullable String sourceDirectory;

  /**
   * Several libraries in place of the one. Each has a name and sources, and may add to the module's
   * defines, includeDirectories, links, nvccOptions, compilerOptions, linkerOptions and exports, or
   * name its own hostCompiler.
   */
  @Parameter private @Nullable List<LibraryConfig> libraries;

  /** Macros to define, one element each. An empty element defines its name as 1. */
  @Parameter private @Nullable Map<String, String> defines;

  /** More folders to search for headers. Those inside the checkout count as native sources. */
  @Parameter private @Nullable List<String> includeDirectories;

  /**
   * Libraries to link: CUDA's by name (curand; cuda for the driver API), another library of this
   * module, a system library, or a path.
   */
  @Parameter private @Nullable List<String> links;

  /** More arguments for nvcc. */
  @Parameter private @Nullable PlexusConfiguration nvccOptions;

  /** More arguments for the host compiler, in C++ files and in the host code of CUDA files. */
  @Parameter private @Nullable PlexusConfiguration compilerOptions;

  /** More arguments for the link, as the host compiler takes them. */
  @Parameter private @Nullable PlexusConfiguration linkerOptions;

  /** C symbols to export besides the JNI ones; * matches any text. */
  @Parameter private @Nullable List<String> exports;

  /** Compiles C++ files as CUDA, except in a CPU-only build. */
  @Parameter(property = "cuda.cppAsCuda", defaultValue = "false")
  private boolean cppAsCuda;

  /** Builds relocatable device code, so that device functions can be called across files. */
  @Parameter(property = "cuda.relocatableDeviceCode", defaultValue = "false")
  private boolean relocatableDeviceCode;

  /**
   * Compiles CUDA files sixteen at a time, so that their headers are parsed once. Their file-local
   * names must not clash.
   */
  @Parameter(property = "cuda.unity", defaultValue = "false")
  private boolean unity;

  /**
   * The CMake targets to build and ship, with the shared libraries that they need. The default is
   * every shared library.
   */
  @Parameter(property = "cuda.cmakeTargets")
  private @Nullable List<String> cmakeTargets;

  /**
   * A configure preset from CMakePresets.json. The build folder, the generator and the compilers
   * stay the plugin's.
   */
  @Parameter(property = "cuda.cmakePreset")
  private @Nullable String cmakePreset;

  /** CMake cache variables, one element each. */
  @Parameter private @Nullable Map<String, String> cmakeVariables;

  /**
   * What the .cu files in the kernels folder become: fatbin, ptx, cubin, optix-ir, or source for a
   * run-time compiler.
   */
  @Parameter(property = "cuda.kernelFormat", defaultValue = "fatbin")
  private String kernelFormat;

  /** The classifier of a natives jar, from {platform}, {os}, {arch}, {variant} and {cudaMajor}. */
  @Parameter(defaultValue = Naming.CLASSIFIER)
  private String classifierTemplate;

  /**
   * A library's file name, from {prefix}, {name}, {extension} and the fields of classifierTemplate.
   */
  @Parameter(defaultValue = Naming.FILE_NAME)
  private String fileNameTemplate;

  /**
   * A library's path in its jar, from {file} and the fields of classifierTemplate. The default is
   * under META-INF/cuda.
   */
  @Parameter private @Nullable String pathTemplate;

  /**
   * Shared libraries that users must install themselves, by name. The dependency rule accepts them.
   */
  @Parameter private @Nullable List<String> providedLibraries;

  /**
   * The oldest glibc that must load the libraries, such as 2.17. With provision, a compiler for it
   * is installed.
   */
  @Parameter(property = "cuda.maxGlibc")
  private @Nullable String maxGlibc;

  /** Rules whose errors become warnings, such as build-path. */
  @Parameter(property = "cuda.allow")
  private @Nullable List<String> allow;

  /**
   * The folder in which assemble finds natives jars from other machines, at any depth. When it is
   * set, build needs no toolkit unless cudaVersion names one.
   */
  @Parameter(property = "cuda.nativesDirectory")
  @Nullable String nativesDirectory;

  /**
   * An earlier version whose natives jars assemble reuses, byte for byte. When it is set, build
   * needs no toolkit unless cudaVersion names one.
   */
  @Parameter(property = "cuda.carryFrom")
  @Nullable String carryFrom;

  /** The time of jar entries, as for maven-jar-plugin. Without it, a fixed time is used. */
  @Parameter(defaultValue = "${project.build.outputTimestamp}")
  private @Nullable String outputTimestamp;

  final Project module(boolean test) {
    Path typed = project.getBasedir().toPath();
    Path basedir = Disk.real(typed);
    File top = session.getRequest().getMultiModuleProjectDirectory();
    Path root =
        top != null && basedir.startsWith(Disk.real(top.toPath()))
            ? Disk.real(top.toPath())
            : basedir;
    Function<String, Path> folder =
        path ->
            Path.of(path).startsWith(typed)
                ? basedir.resolve(typed.relativize(Path.of(path)))
                : Path.of(path);
    Path testClasses = folder.apply(project.getBuild().getTestOutputDirectory());
    return new Project(
        project.getGroupId(),
        project.getArtifactId(),
        project.getVersion(),
        project.getBuild().getFinalName(),
        basedir,
        root,
        folder.apply(project.getBuild().getDirectory()),
        test ? testClasses : folder.apply(project.getBuild().getOutputDirectory()),
        testClasses,
        test,
        timestamp());
  }

  /** A single character is Maven's way to turn an inherited time stamp off. */
  private Instant timestamp() {
    String text = Objects.toString(outputTimestamp, "").strip();
    try {
      Instant time =
          text.length() < 2
              ? EARLIEST_TIMESTAMP
              : text.matches("\\d+")
                  ? Instant.ofEpochSecond(Long.parseLong(text))
                  : OffsetDateTime.parse(text).toInstant();
      return time.isBefore(EARLIEST_TIMESTAMP) ? EARLIEST_TIMESTAMP : time;
    } catch (DateTimeException | NumberFormatException e) {
      throw UserInput.invalid(
          "project.build.outputTimestamp", text, "Give a time such as 2026-01-01T00:00:00Z.");
    }
  }

  final Sources mainSources(Project module) {
    String folder = UserInput.optional(sourceDirectory);
    Sources sources =
        sources(
            module,
            module.resolve(folder == null ? "src/main/cuda" : folder),
            libraries,
            List.of());
    if (sources.isEmpty()) {
      throw new CudaException(
          "There are no native sources. Put .cu, .cpp, .cc or .c files, or a CMakeLists.txt, in "
              + module.resolve(folder == null ? "src/main/cuda" : folder)
              + " (<sourceDirectory>), or kernels in "
              + sources.kernelFolder()
              + ".");
    }
    return sources;
  }

  /** Tests see the main code's headers. */
  final Sources testSources(Project module, @Nullable List<LibraryConfig> testLibraries) {
    return sources(
        module,
        module.resolve("src/test/cuda"),
        testLibraries,
        List.of(
            module.resolve(Objects.toString(UserInput.optional(sourceDirectory), "src/main/cuda")),
            module.resolve("src/main/kernels"),
            module(false).jniHeaders()));
  }

  private Sources sources(
      Project module,
      Path folder,
      @Nullable List<LibraryConfig> configured,
      List<Path> moreIncludes) {
    Settings settings =
        new Settings(Map.of(), moreIncludes, List.of(), List.of(), List.of(), List.of())
            .plus(
                LibraryConfig.settings(
                    module,
                    defines,
                    includeDirectories,
                    links,
                    nvccOptions,
                    compilerOptions,
                    linkerOptions));
    Set<Library.Mode> modes = EnumSet.noneOf(Library.Mode.class);
    Map.of(
            Library.Mode.CPP_AS_CUDA,
            cppAsCuda,
            Library.Mode.RELOCATABLE,
            relocatableDeviceCode,
            Library.Mode.UNITY,
            unity)
        .forEach(
            (mode, on) -> {
              if (on) {
                modes.add(mode);
              }
            });
    String name = UserInput.optional(libraryName);
    if (name != null
        && module.test()
        && Files.exists(module(false).classes().resolve(Layout.pointer(Layout.LIBRARY, name)))) {
      name += "-test";
    }
    Library single =
        new Library(
            name != null ? name : module.artifactId() + (module.test() ? "-test" : ""),
            List.of(folder),
            settings,
            UserInput.words(exports),
            modes,
            null);
    CmakeProject cmake = null;
    List<Library> all = List.of();
    if (configured != null && !configured.isEmpty()) {
      all = configured.stream().map(library -> library.toLibrary(module, folder, single)).toList();
    } else if (Files.exists(folder.resolve("CMakeLists.txt"))) {
      cmake =
          new CmakeProject(
              folder,
              module.test() ? List.of() : UserInput.words(cmakeTargets),
              module.test() ? null : UserInput.optional(cmakePreset),
              LibraryConfig.values(cmakeVariables, ""),
              name);
    } else if (!single.compiledFiles(true).isEmpty()) {
      all = List.of(single);
    }
    return new Sources(
        all,
        cmake,
        module.resolve(module.test() ? "src/test/kernels" : "src/main/kernels"),
        UserInput.choice(
            KernelFormat.class, kernelFormat, UserInput.parameter("kernelFormat", "kernelFormat")),
        settings);
  }

  final Naming naming() {
    return new Naming(
        classifierTemplate.strip(), fileNameTemplate.strip(), UserInput.optional(pathTemplate));
  }

  final Policy policy(@Nullable String maxJarSize) {
    return Policy.parse(allow, maxGlibc, providedLibraries, maxJarSize);
  }
}
