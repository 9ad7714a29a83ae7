package io.github.cudamaven.core.release;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rules over all the jars of one release. */
final class ReleaseRules {
  private ReleaseRules() {}

  /** {@code digest} is the main jar's, if it has one. {@code names} says what to call a jar. */
  static void check(
      List<NativesJar> jars,
      Function<NativesJar, String> names,
      List<String> missing,
      @Nullable String digest,
      Findings findings) {
    missing.forEach(
        classifier ->
            findings.error(
                Rule.RELEASE_MISSING,
                "there is no jar for "
                    + classifier
                    + ". Build it, or rerun the job that does; a published version needs a new one,"
                    + " with <carryFrom>."));
    String expected =
        digest != null
            ? digest
            : jars.stream()
                .flatMap(jar -> jar.manifest().stream())
                .map(NativesManifest::sourceDigest)
                .findFirst()
                .orElse("");
    for (NativesJar jar : jars) {
      String name = names.apply(jar);
      jar.audit(name + ": ", findings);
      if (jar.members().isEmpty()) {
        findings.error(
            Rule.RELEASE_MISSING, name + " holds no native library or kernel. Build it again.");
      }
      if (jar.manifest()
          .filter(manifest -> !manifest.sourceDigest().equals(expected))
          .isPresent()) {
        findings.error(
            Rule.RELEASE_SOURCES,
            name
                + " was built from other native sources or JNI signatures than "
                + (digest != null ? "the main jar" : "the other jars")
                + ". Build every natives jar from this commit; natives can be carried over only"
                + " while those stay the same.");
      }
      if (jar.manifest().filter(NativesManifest::isDebug).isPresent()) {
        findings.error(
            Rule.RELEASE_DEBUG,
            name + " is a debug build. Build it again without -Dcuda.buildType=debug.");
      }
      if (Disk.size(jar.file()) > findings.policy().maxJarSize()) {
        findings.error(
            Rule.RELEASE_SIZE,
            name
                + " has "
                + Text.size(Disk.size(jar.file()))
                + ", and <maxJarSize> is "
                + Text.size(findings.policy().maxJarSize())
                + ". Build for fewer architectures, or raise the limit.");
      }
    }
    checkMixing(jars, names, findings);
  }

  private static void checkMixing(
      List<NativesJar> jars, Function<NativesJar, String> names, Findings findings) {
    Map<Integer, Map<Version, List<String>>> byMajor = new TreeMap<>();
    for (NativesJar jar : jars) {
      jar.releases()
          .forEach(
              release ->
                  byMajor
                      .computeIfAbsent(release.major(), major -> new TreeMap<>())
                      .computeIfAbsent(release, key -> new ArrayList<>())
                      .add(names.apply(jar)));
    }
    for (Map<Version, List<String>> releases : byMajor.values()) {
      if (releases.size() > 1
          && releases.values().stream().flatMap(List::stream).distinct().count() > 1) {
        findings.error(
            Rule.RELEASE_MIXED,
            releases.entrySet().stream()
                    .map(
                        each ->
                            "CUDA "
                                + each.getKey()
                                + " in "
                                + String.join(" and ", each.getValue()))
                    .collect(joining(", but "))
                + ". Build every platform with one of them: -Dcuda.matchRelease=<version> picks"
                + " that of a published release.");
      }
    }
  }
}
