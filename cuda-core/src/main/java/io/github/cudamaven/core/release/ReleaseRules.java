package io.github.cudamaven.core.release;

import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Version;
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
      jar.audit(name + ": ", findings);
      if (jar.members().isEmpty()) {
        jar.about(findings)
            .error(
                Rule.RELEASE_MISSING, name + " holds no native library or kernel. Build it again.");
      }

      if (jar.manifest().filter(NativesManifest::isDebug).isPresent()) {
        jar.about(findings)
            .error(
                Rule.RELEASE_DEBUG,
                "%s is a debug build. Build it again without %s=debug.",
                name,
                Option.BUILD_TYPE.flag());
      }
      if (Disk.size(jar.file()) > findings.policy().maxJarSize()) {
        jar.about(findings)
            .error(
                Rule.RELEASE_SIZE,
                "%s has %s, and %s is %s. Build for fewer architectures, or raise the limit.",
                name,
                Text.size(Disk.size(jar.file())),
                Option.MAX_JAR_SIZE.element(),
                Text.size(findings.policy().maxJarSize()));
      }
    }
    checkMixing(jars, names, findings);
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
