package io.github.cudamaven.core.release;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.MavenSpelling;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.project.Coordinates;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The natives jars of a version in a repository.
 *
 * @param missing classifiers that were expected, and that no repository has
 * @param altered a message for each jar that is not the one in the index
 */
public record PublishedRelease(
    Coordinates coordinates, List<NativesJar> jars, List<String> missing, List<String> altered) {
  // Without an index, the default classifiers are asked for one by one.
  private static final int OLDEST_MAJOR = 11;
  private static final int NEWEST_MAJOR = 16;

  /**
   * Fetches what its index lists, and {@code required}. With neither, it tries the classifiers that
   * {@code naming} gives.
   */
  public static PublishedRelease fetch(
      Repository repository, Coordinates coordinates, List<String> required, Naming naming) {
    Map<String, String> hashes = new TreeMap<>();
    repository
        .find(coordinates.with(ReleaseIndex.CLASSIFIER, ReleaseIndex.EXTENSION))
        .map(ReleaseIndex::read)
        .ifPresent(
            index -> index.natives().forEach(row -> hashes.put(row.classifier(), row.sha256())));
    SortedSet<String> expected = new TreeSet<>(hashes.keySet());
    // Other projects do publish linux-arm64-cuda12, so what was typed comes first.
    required.forEach(
        typed ->
            expected.add(
                typed.equals(Classifiers.canonical(typed))
                        || repository.find(coordinates.with(typed, "jar")).isPresent()
                    ? typed
                    : Classifiers.canonical(typed)));
    List<String> altered = new ArrayList<>();
    List<NativesJar> jars = new ArrayList<>();
    List<String> missing = new ArrayList<>();
    for (String classifier : expected.isEmpty() ? usualClassifiers(naming) : expected) {
      Optional<Path> file = repository.find(coordinates.with(classifier, "jar"));
      file.ifPresent(found -> jars.add(NativesJar.read(found, classifier)));
      if (file.isEmpty() && expected.contains(classifier)) {
        missing.add(classifier);
      }
      if (file.isPresent()
          && hashes.containsKey(classifier)
          && !Hashes.of(file.get()).equals(hashes.get(classifier))) {
        altered.add(
            String.format(
                "%s is not the jar that the index of %s lists. Delete it, so that Maven downloads"
                    + " the published one.",
                file.get(), coordinates));
      }
    }
    return new PublishedRelease(coordinates, jars, missing, altered);
  }

  /** An earlier version of this project, whole. {@code parameter} is the one that names it. */
  public static PublishedRelease earlier(
      Repository repository, Project project, String version, Naming naming, Option parameter) {
    if (!version.matches("\\w[\\w.+-]*")) {
      throw parameter.invalid(version, "Give a published version of this project, such as 1.0.0.");
    }
    PublishedRelease release =
        fetch(repository, project.coordinates().at(version), List.of(), naming);
    if (release.jars().isEmpty() || !release.missing().isEmpty()) {
      throw CudaException.of(
          "%s names %s, but no repository has its natives jars%s. Check the version and the"
              + " repositories, and that Maven is online; %s makes it ask again.",
          parameter,
          release.coordinates(),
          release.missing().isEmpty() ? "" : " " + Text.join(release.missing()),
          MavenSpelling.UPDATE);
    }
    if (!release.altered().isEmpty()) {
      throw new CudaException(parameter + " cannot be met:", release.altered(), "");
    }
    return release;
  }

  private static SortedSet<String> usualClassifiers(Naming naming) {
    SortedSet<String> classifiers = new TreeSet<>();
    for (int major = OLDEST_MAJOR; major <= NEWEST_MAJOR; major++) {
      classifiers.add(new Variant(null, major).toString());
      for (Platform platform : Platform.values()) {
        classifiers.addAll(
            List.of(
                naming.classifier(new Variant(platform, major)),
                naming.classifier(new Variant(platform, Variant.CPU))));
      }
    }
    return classifiers;
  }
}
