package io.github.cudamaven.core.release;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.jar.SymbolsJar;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.loader.format.NativesManifest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the symbols jar of each natives jar that was built with one. */
record ReleaseSymbols(Project project, Assembly.Origins origins, Repository repository, Log log) {
  /** Returns the jars to attach, by classifier. */
  Map<String, Path> gather(List<NativesManifest> manifests) {
    Map<String, Path> jars = new TreeMap<>();
    for (NativesManifest manifest :
        manifests.stream().filter(NativesManifest::hasSymbols).toList()) {
      String classifier = manifest.classifier() + SymbolsJar.SUFFIX;
      Path own = SymbolsJar.path(project, manifest.classifier());
      Path found =
          find(own, manifest)
              .or(() -> carried(classifier).filter(jar -> SymbolsJar.isFor(jar, manifest)))
              .orElse(null);
      if (found == null) {
        log.warn(
            String.format(
                "The release has no %s jar for these libraries. Put the one that their build made"
                    + " in %s.",
                classifier, Option.NATIVES_DIRECTORY));
        continue;
      }
      if (!found.equals(own)) {
        Disk.replace(own, temporary -> Files.copy(found, temporary));
      }
      jars.put(classifier, own);
    }
    return jars;
  }

  static boolean isSymbols(Path file) {
    return Disk.name(file).endsWith(SymbolsJar.SUFFIX + ".jar")
        && !Disk.name(file).startsWith("._");
  }

  private Optional<Path> find(Path own, NativesManifest manifest) {
    Stream<Path> gathered =
        Stream.ofNullable(origins.nativesDirectory())
            .flatMap(folder -> Disk.files(folder).stream());
    return Stream.concat(Stream.of(own).filter(Disk::exists), gathered)
        .filter(jar -> isSymbols(jar) && SymbolsJar.isFor(jar, manifest))
        .findFirst();
  }

  private Optional<Path> carried(String classifier) {
    return Optional.ofNullable(origins.carryFrom())
        .flatMap(
            version -> repository.find(project.coordinates().at(version).with(classifier, "jar")));
  }
}
