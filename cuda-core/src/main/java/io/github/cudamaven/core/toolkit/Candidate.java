package io.github.cudamaven.core.toolkit;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A place that may hold a toolkit. If someone named it, its being empty deserves a warning. */
record Candidate(String origin, Path place, boolean named) {
  static final String HOME = "cuda.home";

  /**
   * Every place, in the order of preference. Folders are listed only if the search gets that far.
   */
  static Stream<Candidate> all(Machine machine, ToolkitSearch search) {
    Host host = machine.host();
    if (search.cudaHome() != null) {
      return Stream.of(new Candidate(HOME, host.path(search.cudaHome()), true));
    }
    List<Candidate> all = new ArrayList<>();
    search
        .toolkits()
        .forEach(folder -> all.add(new Candidate("cuda.toolkits", host.path(folder), true)));
    search
        .toolchains()
        .forEach(folder -> all.add(new Candidate("toolchains.xml", host.path(folder), true)));
    List<String> variables =
        new ArrayList<>(
            List.of("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDACXX"));
    host.environment().keySet().stream()
        .filter(name -> name.toUpperCase(Locale.ROOT).startsWith("CUDA_PATH_V"))
        .sorted(newestFirst())
        .forEach(variables::add);
    for (String name : variables) {
      host.variable(name)
          .ifPresent(
              value ->
                  all.add(
                      new Candidate(
                          name, host.which(value).orElseGet(() -> host.path(value)), true)));
    }
    host.variable("CONDA_PREFIX")
        .ifPresent(value -> all.add(new Candidate("CONDA_PREFIX", host.path(value), false)));
    host.searchPath()
        .forEach(
            folder ->
                all.add(new Candidate("PATH", folder.resolve(host.executable("nvcc")), false)));
    return Stream.concat(all.stream(), Stream.of(machine).flatMap(Candidate::installed));
  }

  private static Stream<Candidate> installed(Machine machine) {
    return Stream.concat(
        usualFolders(machine.host()).stream()
            .map(folder -> new Candidate("an install folder", folder, false)),
        Provisioner.toolkits(machine).stream()
            .map(folder -> new Candidate(Toolkit.PROVISIONED, folder, false)));
  }

  private static List<Path> usualFolders(Host host) {
    List<Path> folders = new ArrayList<>();
    if (host.isWindows()) {
      folders.addAll(
          Disk.children(
              host.variable("ProgramFiles")
                  .map(host::path)
                  .orElse(host.root().resolve("Program Files"))
                  .resolve("NVIDIA GPU Computing Toolkit/CUDA")));
    } else {
      Stream.of("usr/local", "opt")
          .flatMap(
              parent ->
                  Disk.children(host.root().resolve(parent), name -> name.startsWith("cuda"))
                      .stream())
          .forEach(folders::add);
      for (Path system : Disk.children(host.root().resolve("opt/nvidia/hpc_sdk"))) {
        Disk.children(system)
            .forEach(release -> folders.addAll(Disk.children(release.resolve("cuda"))));
      }
      folders.add(host.root().resolve("usr/lib/nvidia-cuda-toolkit"));
    }
    folders.sort(Comparator.comparing(folder -> Disk.name(Disk.real(folder)), newestFirst()));
    return folders;
  }

  /** Orders names by the numbers in them. */
  static Comparator<String> newestFirst() {
    return Comparator.<String, Version>comparing(
            name ->
                Version.parse(
                    "0"
                        + Pattern.compile("\\d{1,6}")
                            .matcher(name)
                            .results()
                            .map(match -> "." + match.group())
                            .collect(joining())))
        .reversed();
  }

  /**
   * People name the toolkit, its bin folder, or nvcc itself; conda on Windows has it under Library.
   */
  Optional<Path> nvcc(Host host) {
    String nvcc = host.executable("nvcc");
    return Stream.of(
            place.resolve("bin").resolve(nvcc),
            place.resolve(nvcc),
            place.resolve("Library/bin").resolve(nvcc),
            place)
        .filter(Files::isRegularFile)
        .findFirst();
  }
}
