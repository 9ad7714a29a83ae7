package io.github.cudamaven.core.release;

import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.jar.SymbolsJar;
import io.github.cudamaven.core.project.Coordinates;
import io.github.cudamaven.loader.format.NativesManifest;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A snapshot version in a repository. Each deployment replaces the files that it has and leaves the
 * others, so these may come from several machines.
 */
public final class Snapshot {
  private static final Set<String> NEVER_NATIVES =
      Set.of("", "sources", "javadoc", "tests", "test-sources", ReleaseIndex.CLASSIFIER);

  private final Repository repository;
  private final Coordinates coordinates;
  private final Map<String, Integer> deployments;
  private final Optional<ReleaseIndex> index;

  public Snapshot(Repository repository, Coordinates coordinates) {
    this.repository = repository;
    this.coordinates = coordinates;
    deployments = repository.deployments(coordinates);
    index = ReleaseIndex.find(repository, coordinates);
  }

  /**
   * The classifiers of the natives that it has, wherever they are, and that are not among these.
   */
  public SortedSet<String> nativesBesides(Collection<String> classifiers) {
    SortedSet<String> natives = unindexedBesides(classifiers);
    index.ifPresent(found -> natives.addAll(found.classifiers()));
    if (isNewerThanTheIndex("")) {
      natives.addAll(nativesIn(""));
    }
    natives.removeAll(classifiers);
    return natives;
  }

  /**
   * The natives jars that its index neither lists nor has dropped, and that are not among these.
   */
  SortedSet<String> unindexedBesides(Collection<String> classifiers) {
    SortedSet<String> jars = new TreeSet<>(deployments.keySet());
    jars.removeAll(NEVER_NATIVES);
    jars.removeAll(classifiers);
    jars.removeAll(dropped());
    index.ifPresent(found -> jars.removeAll(found.classifiers()));
    jars.removeIf(each -> each.endsWith(SymbolsJar.SUFFIX) || !nativesIn(each).contains(each));
    return jars;
  }

  /** The natives that were left out on purpose. Their last jars stay in the repository. */
  public List<String> dropped() {
    return index.map(ReleaseIndex::dropped).orElse(List.of()).stream()
        .filter(each -> !isNewerThanTheIndex(each))
        .toList();
  }

  private boolean isNewerThanTheIndex(String classifier) {
    return deployments.getOrDefault(classifier, 0)
        > deployments.getOrDefault(ReleaseIndex.CLASSIFIER, 0);
  }

  private List<String> nativesIn(String classifier) {
    return repository.find(coordinates.with(classifier, "jar")).stream()
        .flatMap(jar -> NativesJar.manifestsOf(jar, coordinates).stream())
        .map(NativesManifest::classifier)
        .toList();
  }
}
