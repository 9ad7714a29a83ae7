package io.github.cudamaven.core.compiler;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.engine.Depfile;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.HostCompiler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** g++, clang++ and MinGW. */
final class GnuToolchain extends HostToolchain {
  private static final List<String> JNI_SYMBOLS = List.of("Java_*", "JNI_OnLoad", "JNI_OnUnload");

  GnuToolchain(Machine machine, Target target, HostCompiler compiler) {
    super(machine, target, compiler);
  }

  @Override
  public String objectExtension() {
    return ".o";
  }

  @Override
  public List<String> libraryFileNames(String name) {
    return List.of("lib" + name + ".so", "lib" + name + ".a");
  }

  @Override
  public String searchFor(String name) {
    return "-l" + name;
  }

  @Override
  public Path linkFile(Path library, String name) {
    return library;
  }

  @Override
  public Map<String, String> cmakeVariables() {
    Path c =
        compiler
            .path()
            .resolveSibling(
                Disk.name(compiler.path()).replace("clang++", "clang").replace("g++", "gcc"));
    return Files.exists(c) && !c.equals(compiler.path())
        ? Map.of("CMAKE_C_COMPILER", Disk.portable(c))
        : Map.of();
  }

  @Override
  List<String> codeFlags() {
    List<String> flags = new ArrayList<>(target.isDebug() ? List.of("-O0", "-g") : List.of("-O3"));
    if (!compiler.isMinGw()) {
      flags.add("-fPIC");
    }
    return flags;
  }

  @Override
  List<String> nvccFlags() {
    return List.of();
  }

  @Override
  List<String> linkFlags(Function<Path, String> spelling) {
    List<String> flags = new ArrayList<>();
    if (!compiler.specs().isEmpty()) {
      flags.add(
          "-specs="
              + spelling.apply(
                  Disk.write(target.workFolder().resolve("no-rpath.specs"), compiler.specs())));
    }
    if (compiler.isMinGw()) {
      flags.addAll(List.of("-static", "-Wl,--no-insert-timestamp"));
      return flags;
    }
    // Users' systems may have an older libstdc++.
    if (compiler.isConda() || target.options().maxGlibc() != null) {
      flags.addAll(List.of("-static-libstdc++", "-static-libgcc"));
    }
    flags.addAll(List.of("-Wl,--as-needed", "-Wl,--exclude-libs,libcudart_static.a:libstdc++.a"));
    return flags;
  }

  @Override
  Path responseFile(Path file, List<String> arguments) {
    return Disk.write(
        file,
        arguments.stream()
            .map(argument -> "\"" + argument.replaceAll("[\\\\\"]", "\\\\$0") + "\"\n")
            .collect(joining()));
  }

  @Override
  List<String> compileArguments(SourceGroup group, Path source, String object, String depfile) {
    List<String> arguments = new ArrayList<>(group.preprocessor);
    group.includes.forEach(include -> arguments.add("-I" + include));
    for (Path folder : toolkitIncludeFolders()) {
      // Debian's headers are in /usr/include, which must keep its place at the end of the search.
      arguments.add(Files.exists(folder.resolve("stdio.h")) ? "-idirafter" : "-isystem");
      arguments.add(folder.toString());
    }
    String language = Disk.name(source).endsWith(".c") ? "c" : "c++";
    arguments.addAll(
        List.of("-MD", "-MF", depfile, "-o", object, "-x", language, "-c", argument(source)));
    return arguments;
  }

  @Override
  List<String> filesRead(SourceGroup group, String depfile) {
    return group.filesRead(depfile);
  }

  @Override
  LinkCall linkCall(Link link, Path folder) {
    String output = argument(link.output());
    List<String> arguments = new ArrayList<>(List.of("-shared", "-o", output, "-Wl,--trace"));
    List<String> inputs = new ArrayList<>();
    if (compiler.isMinGw()) {
      arguments.add("-Wl,--disable-auto-image-base");
    } else {
      arguments.add("-Wl,-soname," + Disk.name(link.output()));
      arguments.addAll(
          List.of("-Wl,-z,noexecstack", "-Wl,--enable-new-dtags", "-Wl,-rpath,$ORIGIN"));
      // A JNI function may be in a static library, so only a library without a list hides all of
      // those.
      if (link.jniOnly() || !link.library().exports().isEmpty()) {
        inputs.add(argument(versionScript(link.library(), folder)));
        arguments.addAll(List.of("-Xlinker", "--version-script=" + inputs.get(0)));
      } else {
        arguments.add("-Wl,--exclude-libs,ALL");
      }
    }
    return new LinkCall(
        compiler.path(),
        arguments,
        inputs,
        List.of(output),
        result -> Depfile.linkTrace(result.output(), target.project().basedir()));
  }

  private static Path versionScript(Library library, Path folder) {
    String symbols =
        Stream.concat(JNI_SYMBOLS.stream(), library.exports().stream()).collect(joining("; "));
    return Disk.write(
        folder.resolve(library.name() + ".map"), "{ global: " + symbols + "; local: *; };\n");
  }
}
