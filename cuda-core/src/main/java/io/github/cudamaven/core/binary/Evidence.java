package io.github.cudamaven.core.binary;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.loader.format.Version;
import java.util.List;

/** One sign of the CUDA release that made a binary. A PTX version can leave two releases open. */
public record Evidence(String source, List<Version> releases) {
  @Override
  public String toString() {
    return source
        + " (CUDA "
        + releases.stream().map(Version::toString).collect(joining(" or "))
        + ")";
  }
}
