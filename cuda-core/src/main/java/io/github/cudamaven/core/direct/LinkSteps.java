package io.github.cudamaven.core.direct;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.engine.Depfile;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Makes the link steps of one library. The host compiler links, as nvcc would add a cubin of its
 * default architecture.
 */
record LinkSteps(BuildTools tools, Library library, Path folder) {
  private static final List<String> JNI_SYMBOLS = List.of("Java_*", "JNI_OnLoad", "JNI_OnUnload");

  /** Joins relocatable device code into one more object. */
  Step deviceLink(List<String> objects, LinkedLibraries links) {
    String output =
        tools.argument(
            folder.resolve(
                library.name() + (tools.compiler().isMsvc() ? ".dlink.obj" : ".dlink.o")));
    List<String> archives =
        links.files.stream()
            .filter(file -> file.endsWith(".a") || file.endsWith("cudadevrt.lib"))
            .filter(file -> !file.contains("cudart_static"))
            .toList();
    List<String> inputs =
        Stream.concat(objects.stream(), archives.stream()).map(ShellGuard::checkArgument).toList();
    List<String> arguments = tools.nvccBasics(tools.target().architectures());
    arguments.addAll(
        List.of(
            "-dlink",
            "--objdir-as-tempdir",
            "-Xcompiler",
            tools.compiler().isMsvc() ? "/MT" : "-fPIC",
            "-o",
            output));
    if (tools.target().isDebug()) {
      arguments.addAll(List.of("-g", "-G"));
    }
    arguments.addAll(ShellGuard.checkOptions(library.settings().nvccOptions()));
    arguments.addAll(inputs);
    return new Step(
        "link device code of " + library.name(),
        tools.nvcc(false, 1),
        arguments,
        inputs,
        List.of(output),
        List.of(),
        tools.identity(tools.target().isDebug()),
        outcome -> List.of());
  }

  /**
   * With {@code jniOnly}, nothing is exported but JNI's functions and the library's {@code
   * exports}.
   */
  Step link(Path file, List<String> objects, LinkedLibraries links, boolean jniOnly) {
    List<String> inputs = new ArrayList<>(objects);
    inputs.addAll(links.files);
    List<String> outputs = new ArrayList<>(List.of(tools.argument(file)));
    List<String> arguments = new ArrayList<>(objects);
    Step.Tool tool = tools.host(false);
    boolean msvc = tools.compiler().isMsvc();
    if (msvc) {
      tool =
          new Step.Tool(
              tools.compiler().path().resolveSibling("link.exe").toString(),
              List.of(),
              tool.environment(),
              1,
              tool.seconds());
      String importLibrary = tools.argument(file.resolveSibling(library.name() + ".lib"));
      arguments.addAll(
          List.of(
              "/NOLOGO",
              "/DLL",
              "/Brepro",
              "/INCREMENTAL:NO",
              "/OUT:" + outputs.get(0),
              "/IMPLIB:" + importLibrary));
      // The PDB stays in the build folder: only the DLL goes into a jar.
      arguments.addAll(
          tools.target().isDebug()
              ? List.of(
                  "/DEBUG", "/PDB:" + tools.argument(file.resolveSibling(library.name() + ".pdb")))
              : List.of("/OPT:REF", "/OPT:ICF"));
      library.exports().stream()
          .filter(symbol -> symbol.matches("\\w+"))
          .forEach(symbol -> arguments.add("/EXPORT:" + symbol));
      // link.exe writes an import library only for a DLL that exports something, as one that others
      // link does.
      if (!jniOnly) {
        outputs.add(importLibrary);
      }
    } else {
      arguments.addAll(List.of("-shared", "-o", outputs.get(0), "-Wl,--trace"));
      arguments.addAll(tools.runtimeLinkFlags());
      arguments.addAll(
          tools.compiler().isMinGw()
              ? List.of("-Wl,--no-insert-timestamp", "-Wl,--disable-auto-image-base")
              : elfFlags(file, jniOnly, inputs));
    }
    arguments.addAll(library.settings().linkerOptions());
    arguments.addAll(links.arguments);
    if (!tools.target().platform().isWindows()) {
      arguments.addAll(List.of("-lrt", "-lpthread", "-ldl"));
    }
    String response =
        tools.argument(
            ResponseFile.write(
                folder.resolve(library.name() + ".rsp"), arguments, tools.compiler()));
    Map<String, String> identity = tools.identity(tools.target().isDebug());
    identity.put("the list of objects", Hashes.of(objects));
    identity.put("the link line", Hashes.of(arguments));
    Path basedir = tools.target().project().basedir();
    inputs.addAll(Settings.filesNamedBy(library.settings().linkerOptions(), basedir));
    return new Step(
        "link " + Disk.name(file),
        tool,
        List.of("@" + response),
        inputs,
        outputs,
        links.searchFolders(),
        identity,
        outcome -> msvc ? searchedByMsvc(links) : Depfile.linkTrace(outcome.output(), basedir));
  }

  private List<String> searchedByMsvc(LinkedLibraries links) {
    return links.folders.stream()
        .flatMap(place -> links.arguments.stream().map(place::resolve))
        .filter(Files::isRegularFile)
        .map(tools::argument)
        .toList();
  }

  private List<String> elfFlags(Path file, boolean jniOnly, List<String> inputs) {
    // A JNI function may be in a static library, so only a library without a list hides all of
    // those.
    List<String> flags =
        new ArrayList<>(
            List.of(
                "-Wl,-soname," + Disk.name(file),
                "-Wl,--as-needed",
                "-Wl,-z,noexecstack",
                "-Wl,--enable-new-dtags",
                "-Wl,-rpath,$ORIGIN"));
    if (jniOnly) {
      String symbols =
          Stream.concat(JNI_SYMBOLS.stream(), library.exports().stream())
              .map(symbol -> symbol + ";")
              .collect(joining(" "));
      String script =
          tools.argument(
              Disk.write(
                  folder.resolve(library.name() + ".map"),
                  "{ global: " + symbols + " local: *; };\n"));
      inputs.add(script);
      flags.addAll(List.of("-Xlinker", "--version-script=" + script));
    } else {
      flags.add("-Wl,--exclude-libs,ALL");
    }
    return flags;
  }
}
