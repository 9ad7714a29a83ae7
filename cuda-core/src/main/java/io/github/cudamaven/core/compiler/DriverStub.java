package io.github.cudamaven.core.compiler;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.toolkit.ProbeCache;
import io.github.cudamaven.core.toolkit.Toolkit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes a stand-in libcuda to link against, for toolkits that come without one, as NVIDIA's wheels
 * do.
 */
public final class DriverStub {
  private static final Pattern HEADER = Pattern.compile("cuda(GL|EGL|VDPAU|Profiler)?\\.h");
  private static final Pattern FUNCTION =
      Pattern.compile("\\bcu[A-Z]\\w*(?=\\s*\\(|\\s*\\)|\\s*$)", Pattern.MULTILINE);

  private DriverStub() {}

  /**
   * The folder that has libcuda.so: the toolkit's own, or one built from the names in its headers.
   */
  public static Path folder(HostToolchain host, Toolkit toolkit, Engine engine) {
    Optional<Path> own = toolkit.library("libcuda.so");
    if (own.isPresent()) {
      return Disk.parent(own.get());
    }
    Path folder = host.target.workFolder().resolve("stubs");
    Path file = folder.resolve("cuda-" + toolkit.version() + ".c");
    if (!Disk.exists(file)) {
      List<String> key = List.of("driver stub", toolkit.includeFolders().toString());
      Disk.write(
          file, ProbeCache.get(host.machine, key, String.class, read -> source(toolkit, read)));
    }
    String source = host.argument(file);
    String output = host.argument(folder.resolve("libcuda.so"));
    List<String> arguments =
        new ArrayList<>(List.of("-shared", "-fPIC", "-nostdlib", "-Wl,-soname,libcuda.so.1"));
    arguments.addAll(List.of("-o", output, "-x", "c", source));
    Step.Tool tool = host.tool(host.compiler.path(), List.of());
    Step step =
        HostToolchain.plainStep(
            "driver stub", tool, arguments, List.of(source), output, host.identity(false));
    engine.run(List.of(step), 1);
    return folder;
  }

  /** Adds the headers that it reads to {@code read}. */
  private static String source(Toolkit toolkit, List<Path> read) {
    List<Path> headers =
        toolkit.includeFolders().stream()
            .flatMap(folder -> Disk.children(folder, HEADER.asMatchPredicate()).stream())
            .toList();
    read.addAll(toolkit.includeFolders());
    read.addAll(headers);
    return headers.stream()
        .flatMap(header -> FUNCTION.matcher(Disk.read(header)).results())
        .map(MatchResult::group)
        .flatMap(name -> Stream.of(name, name + "_ptds", name + "_ptsz"))
        .distinct()
        .sorted()
        .map(name -> "char " + name + "(void) __attribute__((alias(\"stub\")));\n")
        .collect(joining("", "static char stub(void) { return 0; }\n", ""));
  }
}
