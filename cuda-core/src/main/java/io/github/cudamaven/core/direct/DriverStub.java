package io.github.cudamaven.core.direct;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Step;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes a stand-in libcuda to link against, for toolkits that come without one, as NVIDIA's wheels
 * do.
 */
public final class DriverStub {
  private static final Pattern FUNCTION =
      Pattern.compile("\\bcu[A-Z]\\w*(?=\\s*\\(|\\s*\\)|\\s*$)", Pattern.MULTILINE);

  private DriverStub() {}

  /**
   * The folder that has libcuda.so: the toolkit's own, or one built from the names in its headers.
   */
  public static Path folder(BuildTools tools, Engine engine) {
    Optional<Path> own = tools.toolkit().library("libcuda.so");
    if (own.isPresent()) {
      return Disk.parent(own.get());
    }
    Path folder = tools.target().workFolder().resolve("stubs");
    Path source = folder.resolve("cuda-" + tools.toolkit().version() + ".c");
    if (!Files.exists(source)) {
      Set<String> names = new TreeSet<>();
      tools.toolkit().includeFolders().stream()
          .flatMap(include -> Disk.children(include).stream())
          .filter(file -> Disk.name(file).matches("cuda(GL|EGL|VDPAU|Profiler)?\\.h"))
          .forEach(
              header ->
                  FUNCTION
                      .matcher(Disk.read(header))
                      .results()
                      .forEach(
                          match ->
                              Stream.of("", "_ptds", "_ptsz")
                                  .forEach(suffix -> names.add(match.group() + suffix))));
      Disk.write(
          source,
          names.stream()
              .map(name -> "char " + name + "(void) __attribute__((alias(\"stub\")));\n")
              .collect(joining("", "static char stub(void) { return 0; }\n", "")));
    }
    String output = tools.argument(folder.resolve("libcuda.so"));
    List<String> arguments =
        List.of(
            "-shared",
            "-fPIC",
            "-nostdlib",
            "-Wl,-soname,libcuda.so.1",
            "-o",
            output,
            "-x",
            "c",
            tools.argument(source));
    engine.run(
        List.of(
            new Step(
                "driver stub",
                tools.host(false),
                arguments,
                List.of(tools.argument(source)),
                List.of(output),
                List.of(),
                tools.identity(false),
                outcome -> List.of())),
        1);
    return folder;
  }
}
