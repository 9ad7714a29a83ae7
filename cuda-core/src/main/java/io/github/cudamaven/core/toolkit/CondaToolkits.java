package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import io.github.cudamaven.loader.nvidia.Driver;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The toolkits that are installed from conda-forge into the cache. */
record CondaToolkits(Machine machine) implements ToolkitSource {
  private static final List<String> BASE =
      List.of("cuda-nvcc", "cuda-cudart-dev", "cuda-cudart-static", "cuda-profiler-api");

  // A package is named lib<library>, but for these.
  private static final Map<String, String> OTHER_NAMES =
      Map.of("nvrtc", "cuda-nvrtc", "cupti", "cuda-cupti", "nvidia-ml", "cuda-nvml");
  private static final Pattern PACKAGED =
      Pattern.compile(
          "cublas|cufft|cufile|curand|cusolver|cusparse|npp|nvjpeg|nvjitlink|nvfatbin|nvrtc|cupti|nvidia-ml");

  /** Newest first. */
  @Override
  public List<Candidate> candidates() {
    return new Provisioner(machine)
        .installed("cuda-").stream()
            .sorted(
                Comparator.comparing(
                    home -> Disk.name(home).split("-")[1], Candidate.newestFirst()))
            .map(home -> new Candidate(Candidate.PROVISIONED, home, false))
            .toList();
  }

  /** With no version, takes the newest that the driver runs. */
  @Override
  public Optional<Candidate> provision(@Nullable Version version, Collection<String> links) {
    Set<String> packages = packages(links);
    for (Candidate each : candidates()) {
      if (hasVersion(each.place(), version)
          && Provisioner.packages(each.place()).containsAll(packages)) {
        return Optional.of(each);
      }
    }
    if (version != null) {
      packages.add("cuda-version=" + version);
    } else {
      Driver driver = Driver.detect();
      packages.add(driver == null ? "cuda-version" : "cuda-version<=" + driver.cuda());
    }
    Path home =
        new Provisioner(machine)
            .install(
                "cuda-" + Objects.toString(version, "newest"),
                List.copyOf(packages),
                "CUDA " + (version == null ? "" : version + " ") + "toolkit",
                "Its use is subject to NVIDIA's licence: https://docs.nvidia.com/cuda/eula/");
    return Optional.of(new Candidate(Candidate.PROVISIONED, home, true));
  }

  private Set<String> packages(Collection<String> links) {
    Set<String> packages = new TreeSet<>(BASE);
    if (!machine.host().isWindows()) {
      packages.add("cuda-driver-dev");
    }
    for (String link : links) {
      String stem = CudaLibraries.stem(link);
      Matcher library = PACKAGED.matcher(stem);
      if (library.lookingAt()) {
        String name = OTHER_NAMES.getOrDefault(library.group(), "lib" + library.group());
        packages.add(name + "-dev");
        if (stem.contains("_static")) {
          packages.add(name + "-static");
        }
      }
    }
    return packages;
  }

  private static boolean hasVersion(Path home, @Nullable Version version) {
    String record = "cuda-version-" + Pattern.quote(String.valueOf(version)) + "[.-].*";
    return version == null
        || !Disk.children(home.resolve("conda-meta"), name -> name.matches(record)).isEmpty();
  }
}
