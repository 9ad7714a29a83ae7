package io.github.cudamaven.core.compiler;

import com.google.gson.annotations.SerializedName;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.toolkit.HostCompiler;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * How to make one compile say which files it read, in a direct build and under CMake alike.
 *
 * @param launched whether a launcher such as ccache runs it
 */
public record CompileReport(
    HostToolchain toolchain,
    boolean nvcc,
    boolean assembles,
    boolean launched,
    OptionWords options) {
  private static final String HEADERS = "headers.d";
  private static final String EMBEDDED = "embedded.d";
  // gcc's -H lists each header after dots, and marks a precompiled one, which no depfile has.
  private static final Pattern LISTED =
      Pattern.compile(
          "(?m)^(\\.+|\\.*[!x]) (.*)\\R|^Multiple include guards may.*\\R|^"
              + " \\S+\\.(c|cc|cpp|cxx)\\R");

  /** What cl.exe writes for /sourceDependencies. */
  private record SourceDependencies(@SerializedName("Data") Data data) {}

  private record Data(@SerializedName("Includes") List<String> includes) {}

  private boolean isGcc() {
    return toolchain.compiler.family() == HostCompiler.Family.GCC;
  }

  private boolean isCl() {
    return toolchain.compiler.isMsvc() && !nvcc;
  }

  private List<String> forHost(String... flags) {
    return nvcc ? List.of("-Xcompiler", String.join(",", flags)) : List.of(flags);
  }

  /** The arguments that list the headers, in a file in {@code folder}. */
  public List<String> forHeaders(String folder) {
    String file = folder + "/" + HEADERS;
    if (isCl()) {
      return List.of("/sourceDependencies", file);
    }
    List<String> arguments = new ArrayList<>(List.of("-MD", "-MF", file));
    if (isGcc()) {
      // Otherwise it resolves the symbolic links in a system header's path, and a moved link goes
      // unseen.
      arguments.addAll(forHost("-fno-canonical-system-headers"));
    }
    return arguments;
  }

  /** The arguments that list the files behind .incbin and .include. clang's assembler has none. */
  public List<String> forAssembler() {
    // A launcher's cache would not write the list, and with -flto no assembler runs yet.
    return assembles && isGcc() && !launched && !options.anyMatches("-flto.*")
        ? forHost("-Xassembler", "--MD=" + Step.SCRATCH + "/" + EMBEDDED)
        : List.of();
  }

  /** All that a compile needs. nvcc never takes a precompiled header. */
  List<String> arguments() {
    List<String> arguments = new ArrayList<>(forHeaders(Step.SCRATCH));
    arguments.addAll(forAssembler());
    if (isGcc() && !nvcc) {
      arguments.add("-H");
    }
    return arguments;
  }

  static String messages(ProcessResult result) {
    return LISTED.matcher(result.output()).replaceAll("");
  }

  /** Relative names start at {@code directory}, where the compile ran. */
  public List<String> files(Step.Ended call, Path directory) {
    String headers = Disk.read(call.scratch().resolve(HEADERS));
    List<String> files = new ArrayList<>(isCl() ? listedByCl(headers) : Depfile.make(headers));
    if (Disk.exists(call.scratch().resolve(EMBEDDED))) {
      files.addAll(Depfile.assembler(Disk.read(call.scratch().resolve(EMBEDDED)), directory));
    }
    call.result()
        .output()
        .lines()
        .filter(line -> line.endsWith(".gch") && line.matches("\\.*[!x] .*"))
        .forEach(line -> files.add(line.substring(line.indexOf(' ') + 1)));
    return files;
  }

  /** Its paths are absolute and in lower case, and another checkout must check its own files. */
  private List<String> listedByCl(String json) {
    return Json.parse(json, SourceDependencies.class).data().includes().stream()
        .map(Path::of)
        .map(file -> Disk.exists(file) ? inOwnCase(file) : file)
        .map(toolchain::argument)
        .toList();
  }

  private static Path inOwnCase(Path file) {
    return Disk.unchecked(() -> file.toRealPath(LinkOption.NOFOLLOW_LINKS));
  }

  public Dependencies.Coverage coverage(Step.Ended call) {
    if (options.readUnlistedFiles()) {
      return Dependencies.Coverage.INCOMPLETE;
    }
    return !assembles || Disk.exists(call.scratch().resolve(EMBEDDED))
        ? Dependencies.Coverage.COMPLETE
        : Dependencies.Coverage.WITHOUT_ASSEMBLER;
  }
}
