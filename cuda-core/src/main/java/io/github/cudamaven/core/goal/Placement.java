package io.github.cudamaven.core.goal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.jar.MainEntries;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.jar.SymbolsJar;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Keys;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Platform;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Puts a module's built variants where its layout, its tests and the loader want them. */
record Placement(GoalContext context, Project project, Target.JarLayout layout) {
  /** {@code earlier} are the jars of earlier executions of the goal. */
  void placeOnClassPath(NativeSources code, List<Path> earlier, List<PackedJar> results) {
    Log log = context.machine().log();
    boolean unpack = project.test() || context.configuration().isOn(Option.UNPACK_FOR_TESTS);
    List<NativesManifest> manifests =
        new ArrayList<>(results.stream().map(PackedJar::manifest).toList());
    earlier.forEach(jar -> manifests.addAll(NativesJar.manifestsOf(jar, project)));
    GeneratedFiles classes = new GeneratedFiles(project.classes());
    MainEntries.of(code, code.digest(), manifests, log).forEach(classes::put);
    // Among the test classes, every test runner and IDE finds them with no configuration.
    GeneratedFiles tests =
        project.test() ? classes : new GeneratedFiles(project.folders().testClasses());
    boolean inMainJar = layout == Target.JarLayout.MAIN_JAR;
    Set<Path> wanted = new LinkedHashSet<>(earlier);
    wanted.removeIf(
        jar ->
            !inMainJar && NativesJar.manifestsOf(jar, project).stream().noneMatch(this::runsHere));
    results.stream()
        .filter(result -> inMainJar || runsHere(result.manifest()))
        .forEach(result -> wanted.add(result.jar()));
    List<Path> jars = List.copyOf(wanted);
    if (!inMainJar && !unpack && !jars.isEmpty()) {
      String list = project.jarFolder() + Layout.BUILD_JARS;
      Path from = Disk.parent(project.folders().testClasses().resolve(list));
      String paths = jars.stream().map(jar -> relativeUrl(from, jar)).collect(joining("\n"));
      tests.put(list, new Fields().put(Keys.JARS, paths).toBytes());
      jars = List.of();
    }
    for (Path jar : jars) {
      Optional<String> taken = (inMainJar ? classes : tests).unpack(jar);
      if (taken.isPresent() && inMainJar) {
        throw CudaException.of(
            "Two variants would have the path %s in the main jar. Put {platform} and {variant} into"
                + " %s, or build one of them alone.",
            taken.get(), Option.PATH_TEMPLATE);
      }
      taken.ifPresent(
          path ->
              log.warn(
                  String.format(
                      "%s is not on the tests' class path, as %s gives it the same paths as an"
                          + " earlier variant.",
                      Disk.name(jar), Option.PATH_TEMPLATE)));
    }
    for (NativesManifest manifest : manifests) {
      Path folders =
          project.workFolder().resolve(manifest.variant().toString()).resolve(Layout.BUILD_FOLDERS);
      if (Disk.exists(folders)) {
        tests.put(
            Layout.variant(project.jarFolder(), manifest.variant()) + Layout.BUILD_FOLDERS,
            Disk.bytes(folders));
      }
    }
    PlacedFiles placed =
        new PlacedFiles(project, context.configuration().map(Option.RESOURCES, ""));
    // The descriptor of a module that was renamed goes last, as nothing else tells its old name.
    tests.replace(placed.in(project.folders().testClasses()));
    tests.discardIfStale(project.in(Project.Scope.MAIN).jar("tests"));
    if (!project.test()) {
      classes.replace(placed.in(project.classes()));
      // A forked lifecycle may run the goal again once this run has assembled the main jar.
      if (context.runState().executions(project).isEmpty()) {
        classes.discardIfStale(project.folders().build().resolve(project.finalName() + ".jar"));
      }
    }
  }

  private static String relativeUrl(Path folder, Path file) {
    return URLEncoder.encode(Disk.portable(folder.relativize(file)), UTF_8)
        .replace("+", "%20")
        .replace("%2F", "/");
  }

  private boolean runsHere(NativesManifest manifest) {
    Platform platform = manifest.variant().platform();
    return platform == null || platform == Platform.find(context.machine().host().name());
  }

  /** Returns the jars to attach, by classifier. The classes must be in place. */
  Map<String, Path> publish(List<PackedJar> results) {
    Log log = context.machine().log();
    Map<String, Path> jars = new LinkedHashMap<>();
    for (PackedJar result : results) {
      if (layout == Target.JarLayout.MAIN_JAR) {
        log.info(
            "Added "
                + result.manifest().variant()
                + " to the main jar ("
                + Text.size(Disk.size(result.jar()))
                + " unpacked"
                + result.summary()
                + ")");
      } else {
        boolean alone = layout == Target.JarLayout.SEPARATE;
        Path jar = alone ? result.jar() : JarWithClasses.draft(project, result);
        log.info(
            "Attached "
                + Disk.name(jar)
                + " ("
                + Text.size(Disk.size(jar))
                + (alone ? "" : " unpacked")
                + result.summary()
                + ")");
        jars.put(result.manifest().classifier(), jar);
      }
      if (result.manifest().hasSymbols()) {
        Path symbols = SymbolsJar.path(project, result.manifest().classifier());
        log.info("Attached " + Disk.name(symbols) + " (" + Text.size(Disk.size(symbols)) + ")");
        jars.put(result.manifest().classifier() + SymbolsJar.SUFFIX, symbols);
      }
    }
    return jars;
  }
}
