package io.github.cudamaven.core.toolkit;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place that may hold a toolkit. If someone named it, its being empty deserves a warning. */
record Candidate(String origin, Path place, boolean named) {
  static final String HOME = Option.CUDA_HOME.property();
  static final String PROVISIONED = "the cache";

  /** Orders names by the numbers in them. */
  static Comparator<String> newestFirst() {
    return Comparator.comparing(Candidate::numbers).reversed();
  }

  private static Version numbers(String name) {
    Matcher numbers = Pattern.compile("\\d{1,6}").matcher(name);
    return Version.parse(
        "0" + numbers.results().map(match -> "." + match.group()).collect(joining()));
  }

  /**
   * People name the toolkit, its bin folder, or nvcc itself; conda on Windows has it under Library.
   */
  Optional<Path> nvcc(Host host) {
    String nvcc = host.executable("nvcc");
    List<Path> folders = List.of(place.resolve("bin"), place, place.resolve("Library/bin"));
    return Disk.isFile(place) ? Optional.of(place) : Disk.find(folders, nvcc);
  }
}
