package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The toolkits that are installed from conda-forge into the cache. */
record CondaToolkits(Machine machine, ToolkitSearch search) implements ToolkitSource {
  private static final List<String> BASE =
      List.of("cuda-nvcc", "cuda-cudart-dev", "cuda-cudart-static", "cuda-profiler-api");

  private static final int FIRST_WITHOUT_CULIBOS = 13;

  /** Newest first. */
  @Override
  public List<Candidate> candidates() {
    return new Installations(machine).candidates("cuda");
  }

  /** With no version, takes the newest that this machine runs. */
  @Override
  public Optional<Candidate> provision(@Nullable Version version, Needs needs) {
    Version newest = version == null ? new Gpus(machine.host()).newestRelease() : version;
    // conda-forge has no CUDA 11, and no runtime for cross-compiling that these packages lead to.
    if (!search.usesConda(machine.host())
        || needs.crossFor() != null
        || (newest != null && newest.major() < 12)) {
      return Optional.empty();
    }
    Set<String> packages = packages(needs, newest);
    for (Candidate each : candidates()) {
      if (hasVersion(each.place(), version)
          && Installations.contents(each.place()).containsAll(packages)) {
        return Optional.of(each);
      }
    }
    if (version != null) {
      packages.add("cuda-version=" + version);
    } else {
      packages.add(newest == null ? "cuda-version" : "cuda-version<=" + newest);
    }
    String name = "cuda-" + Objects.toString(version, "newest");
    String what = Installations.title(version);
    Path home = new Provisioner(machine).install(name, packages, what, Installations.LICENCE);
    return Optional.of(new Candidate(Candidate.PROVISIONED, home, true));
  }

  private Set<String> packages(Needs needs, @Nullable Version release) {
    Set<String> packages = new TreeSet<>(BASE);
    needs.parts().forEach((part, withStatic) -> packages.addAll(part.condaPackages(withStatic)));
    needs
        .opened()
        .forEach(part -> packages.add(part.condaPackages(false).get(0).replace("-dev", "")));
    if (!machine.host().isWindows()) {
      packages.add("cuda-driver-dev");
    }
    if ((release != null && release.major() < FIRST_WITHOUT_CULIBOS)
        || machine.host().isWindows()) {
      packages.removeAll(Component.CULIBOS.condaPackages(true));
    }
    return packages;
  }

  private static boolean hasVersion(Path home, @Nullable Version version) {
    String record = "cuda-version-" + Pattern.quote(String.valueOf(version)) + "[.-].*";
    return version == null
        || !Disk.children(home.resolve("conda-meta"), name -> name.matches(record)).isEmpty();
  }
}
