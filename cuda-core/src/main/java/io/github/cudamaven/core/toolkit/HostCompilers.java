package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a host compiler that builds for the target and that the toolkit supports. */
public final class HostCompilers {

  /** What the compiler is for. {@code named} is the user's choice, if they made one. */
  public record Need(
      Platform target,
      @Nullable Toolkit toolkit,
      @Nullable String named,
      @Nullable Version maxGlibc,
      boolean provision) {
    /** Zero if there is no limit. */
    int newestGcc() {
      return toolkit == null ? 0 : toolkit.limits().newestGcc();
    }
  }

  /** A compiler that was looked at; {@code problem} is null if it will do. */
  record Sighting(Path path, @Nullable HostCompiler compiler, @Nullable String problem) {
    List<String> row() {
      return List.of(
          Objects.toString(compiler, "-"), path.toString(), Objects.toString(problem, "usable"));
    }
  }

  private final Machine machine;
  private final Host host;

  public HostCompilers(Machine machine) {
    this.machine = machine;
    this.host = machine.host();
  }

  List<Sighting> survey(Need need) {
    return candidates(need).map(path -> look(path, need)).toList();
  }

  public HostCompiler choose(Need need) {
    boolean onLinux = host.hasCuda() && !host.isWindows() && need.target().os().equals("linux");
    boolean mayProvision = need.provision() && need.named() == null && onLinux;
    if (!mayProvision || need.maxGlibc() == null) {
      HostCompiler usable =
          candidates(need)
              .map(path -> look(path, need))
              .filter(sighting -> sighting.problem() == null)
              .findFirst()
              .map(Sighting::compiler)
              .orElse(null);
      if (usable != null) {
        return usable.isMsvc() ? new VisualStudio(machine).activate(usable) : usable;
      }
    }
    if (mayProvision) {
      Path prefix =
          new Provisioner(machine).compiler(need.target(), need.newestGcc(), need.maxGlibc());
      return GnuProbe.identify(machine, condaCompiler(prefix, need));
    }
    String subject =
        need.named() == null
            ? "No host compiler was found"
            : Option.HOST_COMPILER + " is " + need.named() + ", which is no compiler";
    String cuda = need.toolkit() == null ? "" : " with CUDA " + need.toolkit().version().release();
    List<String> rows = Text.table(survey(need).stream().map(Sighting::row).toList());
    throw new CudaException(
        subject + " that builds for " + need.target() + cuda + ".", rows, fix(need));
  }

  String fix(Need need) {
    if (need.target().isMac()) {
      return host.platform().isMac()
          ? "Install Apple's Command Line Tools: xcode-select --install"
          : "Install clang and lld, or name a clang++ in " + Option.HOST_COMPILER + ".";
    }
    if (need.target().isWindows()) {
      return host.isWindows()
          ? "Install Visual Studio or its Build Tools with \"Desktop development with C++\", at a"
              + " toolset version that the toolkit supports."
          : "Install MinGW (Debian: g++-mingw-w64-x86-64), or name it in "
              + Option.HOST_COMPILER
              + ".";
    }
    int newest = need.newestGcc();
    String cross = isCross(need) ? "-" + need.target().arch().replace('_', '-') + "-linux-gnu" : "";
    String debian = newest == 0 ? "g++" + cross : "g++-" + newest + cross + ", or an older one";
    return String.format(
        "Install one (Debian: %s), name one in %s, or have one installed from conda-forge with %s"
            + " and micromamba on PATH.",
        debian, Option.HOST_COMPILER, Option.PROVISION.flag());
  }

  private Sighting look(Path path, Need need) {
    if (!Disk.isFile(path)) {
      return new Sighting(path, null, "no such program");
    }
    try {
      HostCompiler compiler =
          Disk.name(path).equalsIgnoreCase("cl.exe")
              ? new VisualStudio(machine).identify(path)
              : GnuProbe.identify(machine, path);
      if (!compiler.buildsFor(need.target())) {
        String other = Objects.toString(compiler.target(), "another platform");
        return new Sighting(path, compiler, "builds for " + other);
      }
      return new Sighting(
          path, compiler, need.toolkit() == null ? null : compiler.unsupportedBy(need.toolkit()));
    } catch (CudaException e) {
      return new Sighting(path, null, e.getMessage());
    }
  }

  private Stream<Path> candidates(Need need) {
    if (need.named() != null) {
      return Stream.of(named(need.named()));
    }
    if (need.target().isMac()) {
      return Stream.concat(host.variable("CXX").stream(), Stream.of("clang++"))
          .flatMap(name -> host.which(name).stream())
          .distinct();
    }
    List<Path> paths = new ArrayList<>();
    if (host.isWindows()) {
      paths.addAll(new VisualStudio(machine).compilers());
    }
    String system = need.target().isWindows() ? "-w64-mingw32-" : "-linux-gnu-";
    String prefix = isCross(need) ? need.target().arch() + system : "";
    Stream.concat(host.variable("CUDAHOSTCXX").stream(), host.variable("CXX").stream())
        .forEach(value -> host.which(value).ifPresent(paths::add));
    host.which(prefix + "g++").ifPresent(paths::add);
    Pattern versioned = Pattern.compile(Pattern.quote(prefix + "g++-") + "\\d+");
    // Listing every folder on PATH is slow, so it happens only if the search gets this far.
    Stream<Path> others =
        host.searchPath().stream()
            .flatMap(folder -> Disk.children(folder, versioned.asMatchPredicate()).stream())
            .sorted(Comparator.comparing(Disk::name, Candidate.newestFirst()));
    // After the system's, as conda's compiler sees none of the system's headers and libraries.
    Stream<Path> conda =
        Stream.ofNullable(need.toolkit())
            .map(toolkit -> condaCompiler(toolkit.home(), need))
            .filter(Disk::isFile);
    Set<Path> seen = new HashSet<>();
    return Stream.of(paths.stream(), others, conda, host.which(prefix + "clang++").stream())
        .flatMap(group -> group)
        .filter(path -> seen.add(Disk.real(Disk.parent(path)).resolve(Disk.name(path))));
  }

  /** People name gcc, or its folder, as nvcc's -ccbin lets them. The link needs the C++ driver. */
  private Path named(String typed) {
    if (host.isWindows() && typed.matches("(?i)cl(\\.exe)?|msvc")) {
      return new VisualStudio(machine).compilers().stream().findFirst().orElse(host.path(typed));
    }
    Path path = host.which(typed).orElseGet(() -> host.path(typed));
    if (Disk.isFolder(path)) {
      return path.resolve(host.isWindows() ? "cl.exe" : "g++");
    }
    String name = Disk.name(path).replace("gcc", "g++").replaceFirst("clang(?!\\+)", "clang++");
    Path cxx = path.resolveSibling(name);
    return Disk.exists(cxx) ? cxx : path;
  }

  private boolean isCross(Need need) {
    return need.target() != host.platform();
  }

  private static Path condaCompiler(Path prefix, Need need) {
    return prefix.resolve("bin").resolve(need.target().arch() + "-conda-linux-gnu-g++");
  }
}
