package io.github.cudamaven.core.release;

import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.jar.JarAudit;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The rules over all the jars of one release. */
final class ReleaseRules {
  private ReleaseRules() {}

  /** {@code names} says what to call a jar. */
  static void check(
      List<NativesJar> jars,
      Function<NativesJar, String> names,
      List<String> missing,
      Findings findings) {
    for (String classifier : missing) {
      findings
          .about(classifier)
          .error(
              Rule.RELEASE_MISSING,
              "there is no jar for %s. Build it, or rerun the job that does; a published version"
                  + " needs a new one, with %s.",
              classifier,
              Option.CARRY_FROM.element());
    }

    for (NativesJar jar : jars) {
      String name = names.apply(jar);
      Findings own = jar.about(findings);
      new JarAudit(jar).check(name + ": ", findings);
      if (jar.members().isEmpty()) {
        own.error(
            Rule.RELEASE_MISSING, name + " holds no native library or kernel. Build it again.");
      }
      if (jar.manifest().filter(NativesManifest::isDebug).isPresent()) {
        own.error(
            Rule.RELEASE_DEBUG,
            "%s is a debug build. Build it again without %s.",
            name,
            Option.BUILD_TYPE.flag("debug"));
      }
    }
    checkFallbacks(jars, names, findings);
    checkMixing(jars, names, findings);
  }

  static void checkSize(Path jar, String name, Findings findings) {
    if (Disk.size(jar) > findings.policy().maxJarSize()) {
      findings.error(
          Rule.RELEASE_SIZE,
          "%s has %s, and %s is %s. Build for fewer architectures, or raise the limit.",
          name,
          Text.size(Disk.size(jar)),
          Option.MAX_JAR_SIZE.element(),
          Text.size(findings.policy().maxJarSize()));
    }
  }

  private static void checkFallbacks(
      List<NativesJar> jars, Function<NativesJar, String> names, Findings findings) {
    List<Variant> all =
        jars.stream()
            .flatMap(jar -> jar.manifests().stream())
            .map(NativesManifest::variant)
            .toList();
    for (NativesJar jar : jars) {
      for (NativesManifest manifest : jar.manifests()) {
        Platform platform = manifest.variant().platform();
        if (manifest.isFallback()
            && platform != null
            && platform.hasCuda()
            && all.stream().noneMatch(other -> other.platform() == platform && !other.isCpu())) {
          jar.about(findings)
              .error(
                  Rule.RELEASE_MISSING,
                  "%s was built in place of a CUDA variant, on a machine with no usable toolkit,"
                      + " and there is no CUDA variant for %s. Build that, or build this one with"
                      + " %s to release it alone.",
                  names.apply(jar),
                  platform,
                  Option.CUDA_VERSION.flag("none"));
        }
      }
    }
  }

  private static void checkMixing(
      List<NativesJar> jars, Function<NativesJar, String> names, Findings findings) {
    Map<Integer, Map<Version, List<String>>> byMajor = new TreeMap<>();
    for (NativesJar jar : jars) {
      for (Version release : jar.releases()) {
        byMajor
            .computeIfAbsent(release.major(), major -> new TreeMap<>())
            .computeIfAbsent(release, key -> new ArrayList<>())
            .add(names.apply(jar));
      }
    }
    for (Map<Version, List<String>> releases : byMajor.values()) {
      if (releases.size() > 1
          && releases.values().stream().flatMap(List::stream).distinct().count() > 1) {
        List<String> groups = new ArrayList<>();
        releases.forEach(
            (cuda, with) -> groups.add("CUDA " + cuda + " in " + String.join(" and ", with)));
        findings.error(
            Rule.RELEASE_MIXED,
            "%s. Build every platform with one of them: %s picks that of a published release.",
            String.join(", but ", groups),
            Option.MATCH_RELEASE.flag("<version>"));
      }
    }
  }
}
