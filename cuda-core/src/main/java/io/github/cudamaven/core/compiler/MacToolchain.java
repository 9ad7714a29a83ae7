package io.github.cudamaven.core.compiler;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.HostCompiler;
import io.github.cudamaven.loader.format.Platform;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** clang for macOS: Apple's on a Mac, or any other with lld. */
final class MacToolchain extends GnuToolchain {
  // The first release for Apple silicon.
  private static final String OLDEST_MACOS = "11.0";

  // A Linux distribution's clang would take libstdc++.
  private static final String LIBCXX = "-stdlib=libc++";

  private final Optional<Path> sdk;

  MacToolchain(Machine machine, Target target, HostCompiler compiler) {
    super(machine, target, compiler);
    sdk = MacSdk.folder(machine.host(), target, compiler);
  }

  private boolean isCross() {
    return compiler.target() == null || !compiler.target().isMac();
  }

  private String machineType() {
    return target.platform() == Platform.MACOS_AARCH64 ? "arm64" : "x86_64";
  }

  private String oldestMacos() {
    return machine.host().variable("MACOSX_DEPLOYMENT_TARGET").orElse(OLDEST_MACOS);
  }

  private String triple() {
    return machineType() + "-apple-macos" + oldestMacos();
  }

  private List<String> targetFlags() {
    List<String> flags =
        new ArrayList<>(
            List.of("--target=" + triple(), LIBCXX, "-Wno-unused-command-line-argument"));
    sdk.ifPresent(folder -> flags.addAll(List.of("-isysroot", argument(folder))));
    return flags;
  }

  @Override
  public List<String> libraryFileNames(String name) {
    return List.of("lib" + name + ".dylib", "lib" + name + ".tbd", "lib" + name + ".a");
  }

  @Override
  public Map<String, String> cmakeVariables() {
    Map<String, String> variables = new TreeMap<>(super.cmakeVariables());
    variables.putAll(
        Map.of(
            "CMAKE_OSX_ARCHITECTURES", machineType(),
            "CMAKE_OSX_DEPLOYMENT_TARGET", oldestMacos(),
            "CMAKE_INSTALL_NAME_DIR", "@loader_path",
            "CMAKE_BUILD_WITH_INSTALL_NAME_DIR", "ON",
            "CMAKE_BUILD_WITH_INSTALL_RPATH", "ON",
            "CMAKE_SKIP_RPATH", "OFF"));
    sdk.ifPresent(folder -> variables.put("CMAKE_OSX_SYSROOT", Disk.portable(folder)));
    if (isCross()) {
      variables.put("CMAKE_SYSTEM_NAME", "Darwin");
      variables.put("CMAKE_CXX_FLAGS_INIT", LIBCXX);
      Stream.of("C", "CXX")
          .forEach(language -> variables.put("CMAKE_" + language + "_COMPILER_TARGET", triple()));
      Stream.of("EXE", "SHARED", "MODULE")
          .forEach(kind -> variables.put("CMAKE_" + kind + "_LINKER_FLAGS_INIT", "-fuse-ld=lld"));
      // CMake insists on this tool, and needs it only to install.
      variables.put("CMAKE_INSTALL_NAME_TOOL", "true");
    }
    return variables;
  }

  @Override
  List<String> codeFlags() {
    List<String> flags = super.codeFlags();
    flags.addAll(targetFlags());
    return flags;
  }

  @Override
  List<String> linkFlags(Function<Path, String> spelling) {
    return isCross() ? List.of("-fuse-ld=lld") : List.of();
  }

  @Override
  public boolean linkerReportsAll() {
    return false;
  }

  @Override
  public List<String> searchGroup() {
    return List.of();
  }

  /** A library is needed by its path beside the other, so it never binds to another project's. */
  @Override
  LinkCall linkCall(Link link, Path folder) {
    String output = argument(link.output());
    List<String> arguments = new ArrayList<>(targetFlags());
    arguments.addAll(
        link.program()
            ? List.of("-o", output)
            : List.of(
                "-dynamiclib",
                "-o",
                output,
                "-install_name",
                "@loader_path/" + Disk.name(link.output())));
    arguments.addAll(List.of("-Wl,-rpath,@loader_path"));
    List<String> inputs = new ArrayList<>();
    if (link.jniOnly() || !link.library().exports().isEmpty()) {
      String symbols =
          exportPatterns(link.library()).map(symbol -> "_" + symbol + "\n").collect(joining());
      inputs.add(argument(Disk.write(folder.resolve(link.library().name() + ".exports"), symbols)));
      arguments.addAll(List.of("-exported_symbols_list", inputs.get(0)));
    }
    return new LinkCall(
        compiler.path(),
        arguments,
        inputs,
        List.of(output),
        List.of("-Wl,-t"),
        ended -> Depfile.linkTrace(ended.result().output(), target.project().basedir()));
  }
}
