package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the MSVC toolsets on a Windows machine, and the environment that each needs. */
final class VisualStudio {
  private static final String INHERITED =
      "(?i)VSCMD_.*|__VSCMD_.*|VCToolsVersion|VCToolsInstallDir|VSINSTALLDIR|VCINSTALLDIR";
  private static final Pattern NEEDED =
      Pattern.compile(
          "(?im)^(PATH|(?:EXTERNAL_)?INCLUDE|LIB|LIBPATH|(?:VSCMD|VC|VSINSTALL|Windows(?:SDK|Lib)|UCRT|UniversalCRT)\\w*)=(.*)");

  private record Variables(Map<String, String> values) {}

  private final Machine machine;
  private final Host host;

  VisualStudio(Machine machine) {
    this.machine = machine;
    this.host = machine.host();
  }

  /** Every x64 cl.exe: that of a developer prompt first, then the newest toolset first. */
  List<Path> compilers() {
    List<Path> toolsets =
        installations().stream()
            .flatMap(home -> Disk.children(home.resolve("VC/Tools/MSVC")).stream())
            .sorted(Comparator.comparing(Disk::name, Candidate.newestFirst()))
            .toList();
    Optional<Path> prompt =
        host.which("cl").filter(cl -> Disk.name(Disk.parent(cl)).equalsIgnoreCase("x64"));
    return Stream.concat(
            prompt.stream(), toolsets.stream().map(each -> each.resolve("bin/Hostx64/x64/cl.exe")))
        .filter(Disk::isFile)
        .distinct()
        .toList();
  }

  private List<Path> installations() {
    List<Path> homes = new ArrayList<>();
    Optional<Path> vswhere =
        host.variable("ProgramFiles(x86)")
            .map(host::path)
            .map(folder -> folder.resolve("Microsoft Visual Studio/Installer/vswhere.exe"))
            .filter(Disk::isFile)
            .or(() -> host.which("vswhere"));
    if (vswhere.isPresent()) {
      // Without -products, the Build Tools are left out.
      String[] command = {
        vswhere.get().toString(), "-products", "*", "-property", "installationPath", "-utf8"
      };
      ProcessResult found = machine.ask(host.environment(), command);
      if (found.succeeded()) {
        found.output().lines().filter(line -> !line.isBlank()).map(host::path).forEach(homes::add);
      }
    }
    for (String name : host.environment().keySet()) {
      if (name.matches("(?i)VS\\d+COMNTOOLS")) {
        host.variable(name)
            .ifPresent(tools -> homes.add(host.path(tools).resolve("../..").normalize()));
      }
    }
    return homes;
  }

  /** Takes the version from the toolset's folder: 14.39.33519 is _MSC_VER 1939. */
  HostCompiler identify(Path cl) {
    String toolset = Disk.name(toolsetOf(cl));
    int minor = toolset.matches("14\\.\\d+\\.\\d+") ? Version.parse(toolset).minor() : 0;
    // /sourceDependencies came with 14.27.
    if (minor < 27) {
      throw new CudaException(
          "it is not in a VC/Tools/MSVC/14.x folder of Visual Studio 2019 16.7 or later");
    }
    Version version = Version.parse(String.valueOf(1900 + minor));
    return msvc(cl, version, toolset + " " + Disk.size(cl), Map.of());
  }

  private static Path toolsetOf(Path cl) {
    return cl.resolve("../../../..").normalize();
  }

  private HostCompiler msvc(
      Path cl, Version version, String identity, Map<String, String> variables) {
    List<Path> libraries =
        Arrays.stream(variables.getOrDefault("LIB", "").split(";"))
            .filter(folder -> !folder.isBlank())
            .map(host::path)
            .toList();
    Platform target = Platform.WINDOWS_X86_64;
    return new HostCompiler(
        HostCompiler.Family.MSVC, cl, version, target, identity, libraries, variables, false, "");
  }

  private Variables vcvars(Path cl, List<Path> witnesses) {
    Path toolset = toolsetOf(cl);
    Path scripts = toolset.resolve("../../../Auxiliary/Build").normalize();
    witnesses.addAll(List.of(cl, scripts.resolve("vcvarsall.bat")));
    Map<String, String> environment = SealedEnvironment.of(host);
    environment.keySet().removeIf(name -> name.matches(INHERITED));
    // A batch file needs cmd. It runs in the script's folder, so that no path is on its command
    // line.
    String line = "cmd.exe /d /c chcp 65001 & .\\vcvarsall.bat x64 -vcvars_ver=%s && set";
    List<String> command = List.of(line.formatted(Disk.name(toolset)).split(" "));
    ProcessResult result = machine.runner().run(new Command(command, scripts, environment));
    Map<String, String> found = new TreeMap<>();
    for (Matcher match = NEEDED.matcher(result.output()); match.find(); ) {
      found.put(match.group(1).toUpperCase(Locale.ROOT), match.group(2));
    }
    if (!result.succeeded() || !found.containsKey("INCLUDE")) {
      throw new CudaException(
          scripts.resolve("vcvarsall.bat") + " failed:",
          result.tail(10),
          "In the Visual Studio Installer, add \"Desktop development with C++\" and a Windows"
              + " SDK.");
    }
    return new Variables(found);
  }

  /** Runs vcvarsall.bat, which takes seconds, for the one compiler that was chosen. */
  HostCompiler activate(HostCompiler compiler) {
    Path cl = compiler.path();
    List<String> key = List.of(cl.toString(), host.environment().getOrDefault("PATH", ""));
    Map<String, String> values =
        ProbeCache.get(machine, key, Variables.class, witnesses -> vcvars(cl, witnesses)).values();
    String identity = compiler.identity() + values.get("INCLUDE") + values.get("LIB");
    return msvc(cl, compiler.version(), identity, values);
  }
}
