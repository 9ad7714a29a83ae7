package io.github.cudamaven.core.release;

import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.audit.Policy;
import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The CUDA version and architectures with which a published release built one CUDA major. */
public record ReleaseMatch(Version version, List<Architecture> architectures) {

  /**
   * One for each CUDA major. Refuses if the checkout, when one is given, has moved on, as the
   * result could not join that release.
   */
  public static List<ReleaseMatch> of(
      PublishedRelease release,
      Platform platform,
      @Nullable NativeSources code,
      Policy policy,
      Log log) {
    Findings findings = new Findings(policy);
    Map<Version, List<NativesJar>> byVersion = new TreeMap<>();
    if (code != null) {
      new SourceRule(List.of(code), false)
          .check(
              release.jars(),
              NativesJar::label,
              "Check out the tag of " + release.coordinates() + ".",
              findings);
    }
    for (NativesJar jar : release.jars()) {
      for (Version version : jar.releases()) {
        byVersion.computeIfAbsent(version, key -> new ArrayList<>()).add(jar);
      }
    }
    if (byVersion.keySet().stream().map(Version::major).distinct().count() < byVersion.size()) {
      findings.error(
          Rule.RELEASE_MIXED,
          "%s has CUDA %s, so there is no one version to match. Set %s instead.",
          release.coordinates(),
          Text.join(byVersion.keySet()),
          Option.CUDA_VERSION.flag());
    }
    findings.enforce(log, Option.MATCH_RELEASE + " cannot be met:");
    return byVersion.entrySet().stream()
        .map(each -> new ReleaseMatch(each.getKey(), architectures(each.getValue(), platform)))
        .toList();
  }

  /**
   * Arm boards have GPUs of their own, so jars for the same machine type count, if there are any.
   */
  private static List<Architecture> architectures(List<NativesJar> jars, Platform platform) {
    String machine = platform.toString().substring(platform.toString().indexOf('-'));
    Predicate<Binary> sameMachine =
        binary -> String.valueOf(binary.tables().platform()).endsWith(machine);
    List<NativesJar> alike =
        jars.stream().filter(jar -> jar.binaries().stream().anyMatch(sameMachine)).toList();
    SortedSet<Architecture> all = new TreeSet<>();
    for (NativesJar jar : alike.isEmpty() ? jars : alike) {
      if (jar.isOurs()) {
        jar.manifests().get(0).architectures().forEach(name -> all.add(Architecture.parse(name)));
      } else {
        all.addAll(jar.architectures());
      }
    }
    return List.copyOf(all);
  }
}
