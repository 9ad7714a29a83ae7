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
    for (String classifier : missing) {
      findings.error(
          Rule.RELEASE_MISSING,
          "there is no jar for %s. Build it, or rerun the job that does; a published version needs"
              + " a new one, with %s.",
          classifier,
          Option.CARRY_FROM.element());
    }
    String expected = digest;
    for (NativesJar jar : jars) {
      String name = names.apply(jar);
      jar.audit(name + ": ", findings);
      if (jar.members().isEmpty()) {
        findings.error(
            Rule.RELEASE_MISSING, name + " holds no native library or kernel. Build it again.");
      }
      String own = jar.manifest().map(NativesManifest::sourceDigest).orElse(null);
      expected = expected == null ? own : expected;
      if (own != null && !own.equals(expected)) {
        findings.error(
            Rule.RELEASE_SOURCES,
            "%s was built from other native sources or JNI signatures than %s. Build every"
                + " natives jar from this commit; natives can be carried over only while those"
                + " stay the same.",
            name,
            digest != null ? "the main jar" : "the other jars");
      }
      if (jar.manifest().filter(NativesManifest::isDebug).isPresent()) {
        findings.error(
            Rule.RELEASE_DEBUG,
            "%s is a debug build. Build it again without %s=debug.",
            name,
            Option.BUILD_TYPE.flag());
      }
      if (Disk.size(jar.file()) > findings.policy().maxJarSize()) {
        findings.error(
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
