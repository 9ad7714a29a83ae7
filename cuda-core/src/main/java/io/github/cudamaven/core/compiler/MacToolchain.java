package io.github.cudamaven.core.compiler;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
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
    variables.put("CMAKE_OSX_ARCHITECTURES", machineType());
    variables.put("CMAKE_OSX_DEPLOYMENT_TARGET", oldestMacos());
    variables.put("CMAKE_INSTALL_NAME_DIR", "@loader_path");
    variables.put("CMAKE_BUILD_WITH_INSTALL_NAME_DIR", "ON");
    variables.put("CMAKE_BUILD_WITH_INSTALL_RPATH", "ON");
    variables.put("CMAKE_SKIP_RPATH", "OFF");
    sdk.ifPresent(folder -> variables.put("CMAKE_OSX_SYSROOT", Disk.portable(folder)));
    if (!compiler.isApples()) {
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
    return joined(super.codeFlags(), targetFlags());
  }

  @Override
  List<String> linkFlags(Function<Path, String> spelling) {
    return compiler.isApples() ? List.of() : List.of("-fuse-ld=lld");
  }

  /** A library is needed by its path beside the other, so it never binds to another project's. */
  @Override
  LinkCall linkCall(Link link, Path folder) {
    String output = argument(link.output());
    String name = "@loader_path/" + Disk.name(link.output());
    List<String> naming =
        link.program()
            ? List.of("-o", output)
            : List.of("-dynamiclib", "-o", output, "-install_name", name);
    List<String> arguments = joined(targetFlags(), naming, List.of("-Wl,-rpath,@loader_path"));
    List<String> inputs = new ArrayList<>();
    if (link.listsExports()) {
      String symbols =
          exportPatterns(link.library()).map(symbol -> "_" + symbol + "\n").collect(joining());
      inputs.add(argument(Disk.write(folder.resolve(link.library().name() + ".exports"), symbols)));
      arguments.addAll(List.of("-exported_symbols_list", inputs.get(0)));
    }
    return new LinkCall(compiler.path(), arguments, inputs, List.of(output), List.of("-Wl,-t"));
  }
}
