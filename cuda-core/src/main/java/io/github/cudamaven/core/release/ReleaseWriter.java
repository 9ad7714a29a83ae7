package io.github.cudamaven.core.release;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.MavenSpelling;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.jar.MainEntries;
import io.github.cudamaven.core.jar.MergedJar;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.NativesManifest;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes the jars of a release that has passed its rules, in the module's layout, and its index.
 *
 * @param digest the source digest for the main jar
 */
record ReleaseWriter(Assembly.Request request, String digest, Log log) {
  /** A variant, with the digest that it gets and where it came from. */
  record Item(NativesJar jar, NativesManifest manifest, String digest, String origin) {}

  Assembly.Result write(List<Item> items) {
    Project project = request.code().project();
    Target.JarLayout layout = request.code().options().jarLayout();
    Path mainJar = request.mainJar() == null ? null : ownCopy(request.mainJar());
    if (mainJar != null) {
      MainEntries.addTo(
          mainJar,
          MainEntries.of(request.code(), digest, items.stream().map(Item::manifest).toList(), log),
          project.timestamp());
    } else if (layout != Target.JarLayout.SEPARATE) {
      throw CudaException.of(
          "%s is %s, but the main jar has not been made. Run %s after it, in the package phase or"
              + " later.",
          Option.JAR_LAYOUT, UserInput.label(layout), MavenSpelling.goal("assemble"));
    }
    Map<String, Path> jars = new TreeMap<>();
    List<ReleaseIndex.Row> rows = new ArrayList<>();
    if (layout == Target.JarLayout.MAIN_JAR) {
      merged(items).writeWithMainJar(requireNonNull(mainJar), mainJar);
      items.forEach(
          item ->
              rows.add(
                  ReleaseIndex.Row.inMainJar(
                      item.jar(), item.manifest().classifier(), item.origin())));
    } else {
      for (Item item : items) {
        // Copied, so that a signature is written beside the copy, and not into a repository.
        Path copy = project.jar(item.manifest().classifier());
        if (layout == Target.JarLayout.SEPARATE) {
          item.jar().copyTo(copy, item.digest(), project);
        } else {
          merged(List.of(item)).writeWithMainJar(copy, requireNonNull(mainJar));
        }
        jars.put(item.manifest().classifier(), copy);
        rows.add(
            ReleaseIndex.Row.of(item.jar().in(copy), item.manifest().classifier(), item.origin()));
      }
    }
    if (layout != Target.JarLayout.SEPARATE) {
      // Only now is their size known.
      Findings findings = new Findings(request.policy());
      (jars.isEmpty() ? List.of(mainJar) : jars.values())
          .forEach(
              jar -> ReleaseRules.checkSize(jar, Disk.name(jar), findings.about(Disk.name(jar))));
      findings.enforce(log, Assembly.REFUSED);
    }
    log.info(ReleaseIndex.table(rows));
    Path index =
        project
            .folders()
            .build()
            .resolve(
                project.finalName() + "-" + ReleaseIndex.CLASSIFIER + "." + ReleaseIndex.EXTENSION);
    return new Assembly.Result(
        jars,
        Disk.write(index, Json.pretty(ReleaseIndex.of(project, digest, layout, rows))),
        mainJar);
  }

  /** The main jar is another plugin's file, so it is the caller who replaces it. */
  private Path ownCopy(Path mainJar) {
    Path copy = request.code().project().workFolder().resolve("assembled/" + Disk.name(mainJar));
    Disk.replace(
        copy,
        temporary -> {
          try (InputStream input = Disk.open(mainJar)) {
            Files.copy(input, temporary);
          }
        });
    return copy;
  }

  private MergedJar merged(List<Item> items) {
    return new MergedJar(
        request.code().project(),
        items.stream().map(item -> new MergedJar.Part(item.jar().file(), item.manifest())).toList(),
        digest);
  }
}
