package io.github.cudamaven.core.toolkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.direct.DirectBuild;
import io.github.cudamaven.core.engine.CoreBudget;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Jobs;
import io.github.cudamaven.core.engine.ObjectCache;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.format.Version;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * No Windows nvcc or MSVC is to be had here: a folder tree and the documented answers of its
 * programs stand in.
 */
class WindowsTest {
  @TempDir Path folder;
  private final Map<Command, String> responses = new HashMap<>();
  private Consumer<Command> realTool = command -> {};
  private final List<Command> commands = new CopyOnWriteArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Path studio;

  @BeforeEach
  void layOut() {
    folder = Disk.real(folder);
    studio = folder.resolve("Program Files/Microsoft Visual Studio/2022/BuildTools");
    for (String toolset : List.of("14.39.33519", "14.44.35207")) {
      Workspace.script(studio.resolve("VC/Tools/MSVC/" + toolset + "/bin/Hostx64/x64/cl.exe"), "");
    }
    Disk.write(folder.resolve("x86/Microsoft Visual Studio/Installer/vswhere.exe"), "");
    for (String version : List.of("12.3", "12.9", "13.2")) {
      Path home = toolkit(version);
      Workspace.script(home.resolve("bin/nvcc.exe"), "");
      Disk.write(
          home.resolve("include/cuda_runtime_api.h"),
          "#define CUDART_VERSION  " + version.replace('.', '0') + "0\r\n");
      Disk.write(
          home.resolve("include/crt/host_config.h"),
          "#if _MSC_VER < 1910 || _MSC_VER >= "
              + (version.equals("12.3") ? 1940 : 1950)
              + "\r\n\r\n#error unsupported\r\n");
      Stream.of("cudart_static.lib", "cuda.lib")
          .forEach(name -> Disk.write(home.resolve("lib/x64").resolve(name), ""));
      environment.put("CUDA_PATH_V" + version.replace('.', '_'), home.toString());
    }
    environment.put("ProgramFiles(x86)", folder.resolve("x86").toString());
    environment.put("Path", folder.resolve("none") + ";");
  }

  private Path toolkit(String version) {
    return folder.resolve("Program Files/NVIDIA GPU Computing Toolkit/CUDA/v" + version);
  }

  private Machine machine() {
    return new Machine(
        new Host(
            "Windows 11-amd64",
            environment,
            folder,
            folder,
            Path.of(System.getProperty("java.home"))),
        this::answer,
        (url, path, file, progress) -> false,
        folder.resolve("cache"),
        true,
        (level, message) -> {});
  }

  private ProcessResult answer(Command command) {
    commands.add(command);
    List<String> arguments = command.arguments();
    Path program = Path.of(arguments.get(0));
    if (arguments.contains("--version")) {
      String version = Disk.name(program.getParent().getParent()).substring(1);
      return new ProcessResult(
          0, "Cuda compilation tools, release " + version + ", V" + version + ".5\r\n");
    }
    // Outside a developer prompt, nvcc stops before it prints its settings.
    if (arguments.contains("--dryrun")) {
      return new ProcessResult(1, "nvcc fatal   : Cannot find compiler 'cl.exe' in PATH\r\n");
    }
    if (program.endsWith("vswhere.exe")) {
      return new ProcessResult(0, studio + "\r\n");
    }
    if (program.endsWith("cmd.exe")) {
      return new ProcessResult(
          0,
          "** Developer Command Prompt\r\nINCLUDE=/vc/include\r\nLIB=/vc/lib\r\nPath=/vc/bin\r\n");
    }
    if (arguments.contains("--help") || arguments.contains("--list-gpu-code")) {
      return new ProcessResult(0, "sm_80\r\n");
    }
    for (int i = 0; i < arguments.size(); i++) {
      String argument = arguments.get(i);
      if (List.of("-o", "-MF", "/sourceDependencies").contains(argument)) {
        Disk.write(
            command.directory().resolve(arguments.get(i + 1)), "{\"Data\":{\"Includes\":[]}}");
      }
      if (argument.startsWith("/Fo")) {
        Disk.write(command.directory().resolve(argument.substring(3)), "");
      }
      if (argument.startsWith("@")) {
        responses.put(
            command,
            new String(
                Disk.bytes(command.directory().resolve(argument.substring(1))),
                StandardCharsets.UTF_16));
        Pattern.compile("/(?:OUT|IMPLIB):([^\"]*)")
            .matcher(response(command))
            .results()
            .forEach(match -> Disk.write(command.directory().resolve(match.group(1)), ""));
      }
    }
    realTool.accept(command);
    return new ProcessResult(0, "");
  }

  private String response(Command link) {
    return responses.get(link);
  }

  private Toolkit find(String version) {
    return new Toolkits(machine(), ToolkitSearch.at(null))
        .find(VersionRequest.parse(List.of(version)).get(0))
        .orElseThrow();
  }

  private HostCompiler compiler(Toolkit toolkit) {
    return new HostCompilers(machine())
        .choose(new HostCompilers.Need(Platform.WINDOWS_X86_64, toolkit, null, null, false));
  }

  @Test
  void eachToolkitGetsAToolsetThatItSupports() {
    assertThat(find("any")).hasToString("CUDA 13.2.5 from CUDA_PATH_V13_2");
    assertThat(compiler(find("12.9"))).hasToString("MSVC 1944");
    assertThat(compiler(find("12.3"))).hasToString("MSVC 1939");
    assertThat(commands.get(commands.size() - 1).arguments()).contains("-vcvars_ver=14.39.33519");
    Disk.delete(studio.resolve("VC/Tools/MSVC/14.39.33519"));
    assertThatThrownBy(() -> compiler(find("12.3")))
        .hasMessageContainingAll("MSVC 1910 to 1939", "Build Tools");
  }

  @Test
  void withoutVswhereTheToolsVariableLeadsToVisualStudio() {
    environment.remove("ProgramFiles(x86)");
    environment.put("VS170COMNTOOLS", studio + "/Common7/Tools/");
    assertThat(compiler(null).environment())
        .containsEntry("INCLUDE", "/vc/include")
        .containsEntry("PATH", "/vc/bin");
  }

  private Target target(Workspace space, Function<Toolkit, HostCompiler> compiler) {
    Toolkit toolkit = find(space.versions.replace("none", "12.9"));
    Target.Common common =
        new Target.Common(
            space.project(),
            new Variant(Platform.WINDOWS_X86_64, toolkit.version().major()),
            Platform.WINDOWS_X86_64,
            own -> compiler.apply(toolkit),
            new Target.Options(
                space.buildType,
                Target.CudaRuntime.STATIC,
                null,
                List.of(),
                space.naming,
                Target.JarLayout.SEPARATE,
                Target.KernelCompiler.NVCC,
                false));
    return new Target.Cuda(common, toolkit, List.of(Architecture.parse("sm_80")), true);
  }

  @Test
  void cudaSourcesAreRefusedWithMinGw() {
    Workspace space = new Workspace(folder.resolve("p")).source("k.cu", "");
    HostCompiler mingw =
        new HostCompiler(
            HostCompiler.Family.GCC,
            folder.resolve("g++.exe"),
            Version.of(13, 2),
            Platform.WINDOWS_X86_64,
            "",
            List.of(),
            Map.of(),
            false,
            "");
    DirectBuild build = new DirectBuild(machine(), target(space, toolkit -> mingw), null);
    assertThatThrownBy(() -> build.build(space.sources().libraries(), List.of()))
        .hasMessageContainingAll("MinGW", "C interface");
  }

  @Test
  void everyObjectHasOneCRuntimeAndTheLinkGoesThroughAResponseFile() {
    Workspace space =
        new Workspace(folder.resolve("my project")).source("k.cu", "").source("jni.cpp", "");
    space.links.add("cuda");
    space.links.add("nvrtc_static");
    Stream.of("nvrtc", "nvrtc-builtins", "nvptxcompiler")
        .forEach(
            name -> Disk.write(toolkit("12.9").resolve("lib/x64/" + name + "_static.lib"), ""));
    space.defines.put("TEXT", "\"a, b\"");
    List<Command> calls = build(space);
    assertThat(calls)
        .hasSize(3)
        .allMatch(call -> call.environment().get("INCLUDE").equals("/vc/include"));
    assertThat(Text.join(calls.get(0).arguments()))
        .contains("nvcc.exe", "cl.exe", "--use-local-env", "/MT,", "-include")
        .doesNotContain("-fPIC");
    assertThat(calls.get(1).arguments()).contains("/MT", "/O2", "/FI", "/sourceDependencies");
    assertThat(response(calls.get(2)))
        .contains(
            "\"/DLL\"",
            "\"" + toolkit("12.9") + "/lib/x64/cudart_static.lib\"",
            "cuda.lib",
            "nvrtc-builtins_static.lib",
            "nvptxcompiler_static.lib",
            "ws2_32.lib")
        .doesNotContain("/DEBUG", "group");
  }

  /** The calls of nvcc, cl.exe and link.exe. */
  private List<Command> build(Workspace space) {
    commands.clear();
    Target target = target(space, this::compiler);
    ObjectCache cache = new ObjectCache(folder.resolve("cache"), 1 << 20, machine().log());
    try (Engine engine =
        new Engine(
            machine(),
            space.project().ledger(machine(), target.workFolder()),
            cache,
            new Jobs(new CoreBudget(), 1))) {
      assertThat(
              new DirectBuild(machine(), target, engine)
                  .build(space.sources().libraries(), List.of())
                  .files())
          .extracting(BuiltFile::fileName)
          .containsExactly("x.dll");
    }
    return commands.stream().filter(command -> command.directory().equals(space.root)).toList();
  }

  @Test
  void cuda132GetsTheStandardPreprocessorAndCpp17UnlessAnotherIsNamed() {
    Workspace space = new Workspace(folder.resolve("p")).source("k.cu", "").source("jni.cpp", "");
    assertThat(build(space).toString()).doesNotContain("/Zc:", "c++17");
    space.versions = "13.2";
    List<Command> calls = build(space);
    assertThat(Text.join(calls.get(0).arguments())).contains(",/Zc:preprocessor", " -std=c++17");
    assertThat(calls.get(1).arguments()).contains("/Zc:preprocessor", "/std:c++17");
    space.compilerOptions.add("/std:c++20");
    assertThat(build(space).toString())
        .contains("-std=c++20", "/std:c++20")
        .doesNotContain("c++17");

    Target target = target(space, this::compiler);
    HostToolchain forCmake = HostToolchain.of(machine(), target, target.compiler());
    assertThat(forCmake.cmakeVariables()).containsEntry("CUDA_MAVEN_STANDARD", "17");
    assertThat(forCmake.complete(space.flags(), Path::toString).compilerOptions())
        .containsExactly("/Zc:preprocessor", "/std:c++20");
  }

  /**
   * clang-cl and lld-link take cl.exe's and link.exe's options, and warn of any that they do not
   * know.
   */
  @ParameterizedTest
  @EnumSource
  void clangClAndLldLinkMakeADllWithTheSameCommandLines(Target.BuildType buildType) {
    Workspace space =
        new Workspace(folder.resolve("mön projet"))
            .source(
                "jni.cpp",
                """
                #include <my.h>
                static_assert(sizeof(MSG) == 9 && sizeof(TEXT) == 5 && MINE && _MSVC_LANG == 201703L);
                extern "C" __declspec(dllexport) int value() { return 1; }
                """);
    space.versions = "13.2";
    space.buildType = buildType;
    space.includes.add(space.write("my headers/my.h", "#define MINE 1").getParent());
    space.compilerOptions.add("/DMSG=\"hi there\"");
    space.defines.put("TEXT", "\"a, b\"");
    Disk.write(toolkit("13.2").resolve("lib/x64/cudart_static.lib"), "!<arch>\n");
    realTool =
        command -> {
          List<String> arguments = new ArrayList<>(command.arguments());
          // The one option that clang-cl lacks.
          int depfile = arguments.indexOf("/sourceDependencies");
          if (depfile >= 0) {
            arguments.subList(depfile, depfile + 2).clear();
            arguments.set(0, Installed.program("clang").toString());
            arguments.addAll(
                1,
                List.of(
                    "--driver-mode=cl",
                    "-Werror=unknown-argument",
                    "-Wno-unused-command-line-argument"));
            assertThat(space.exec(arguments.toArray())).isEmpty();
          } else if (responses.containsKey(command)) {
            // There is no C runtime here.
            assertThat(
                    space.exec(
                        Installed.program("lld-link"),
                        arguments.get(1),
                        "/NOENTRY",
                        "/NODEFAULTLIB",
                        "/WX"))
                .isEmpty();
          }
        };
    build(space);
    Binary dll =
        BinaryReader.read(
            space.project().workFolder().resolve("windows-x86_64-cuda13/lib/x.dll"), "x.dll");
    assertThat(dll.tables().platform()).isEqualTo("windows-x86_64");
    assertThat(
            BinaryReader.tables(
                    space.project().workFolder().resolve("windows-x86_64-cuda13/lib/x.dll"),
                    symbol -> true)
                .orElseThrow()
                .exports())
        .containsExactly("value");
  }

  @Test
  void aStaticCublasDoesNotExistForWindows() {
    assertThat(MissingParts.lacking(find("12.9"), Option.LINKS, "cublas_static", true))
        .hasMessageContainingAll(
            "no static libraries of this kind for Windows", "link cublas,", "<bundledLibraries>");
  }
}
