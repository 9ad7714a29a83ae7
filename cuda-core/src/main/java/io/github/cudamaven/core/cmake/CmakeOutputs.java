package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.engine.Parallel;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.FileHashes;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.Fingerprints;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.inputs.Stillness;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The objects and libraries in a build folder, with what each was made from. One that is out of
 * date is deleted, so that Ninja or Make builds it again.
 */
final class CmakeOutputs {
  /** How the depfile of a target's link ends. */
  static final String LINK_DEPFILE = ".link.d";

  private static final Pattern IN_A_TARGET = Pattern.compile("(.*/)?CMakeFiles/[^/]+\\.dir/.*");

  /** An output, with what it was made from. */
  record Made(Path file, Dependencies read, String fingerprint) {}

  /** Their relative paths start at the top of the checkout. */
  final Fingerprints fingerprints;

  private final HostToolchain toolchain;
  private final Path root;
  private final Path build;
  private final Map<Path, Dependencies> outputs = new TreeMap<>();

  CmakeOutputs(
      HostToolchain toolchain, FileApi api, Path build, FileHashes hashes, ObjectInputs objects) {
    this.toolchain = toolchain;
    this.build = build;
    root = toolchain.target.project().folders().root();
    fingerprints = new Fingerprints(root, toolchain.target.workFolder(), hashes);
    List<FileApi.CmakeTarget> targets = api.targets(CmakeSettings.buildType(toolchain.target));
    List<Path> compiled = new ArrayList<>();
    Map<String, Path> linkDepfiles = new HashMap<>();
    Set<Path> files = new HashSet<>(Disk.files(build));
    for (Path file : files) {
      String name = Disk.name(file);
      if (name.endsWith(LINK_DEPFILE)) {
        linkDepfiles.put(name, file);
      } else if (isCompiled(file, files)
          && IN_A_TARGET.matcher(Disk.portable(build.relativize(file))).matches()) {
        compiled.add(file);
      }
    }
    outputs.putAll(objects.of(compiled, api));
    for (FileApi.CmakeTarget target : targets) {
      if (target.artifact() != null
          && !target.linkOptions().isEmpty()
          && Files.exists(target.artifact())) {
        outputs.put(
            target.artifact(), linked(target, linkDepfiles.get(target.name() + LINK_DEPFILE)));
      }
    }
  }

  /** An object, or something else with a depfile, such as a precompiled header or PTX. */
  private static boolean isCompiled(Path file, Set<Path> all) {
    String name = Disk.name(file);
    return name.endsWith(".o")
        || name.endsWith(".obj")
        || all.contains(file.resolveSibling(name + ".d"))
        || all.contains(file.resolveSibling(name + ".depend"));
  }

  private Dependencies linked(FileApi.CmakeTarget target, @Nullable Path depfile) {
    OptionWords options = new OptionWords(target.linkOptions(), build);
    List<String> read = absolute(build, options.files());
    if (depfile != null) {
      read.addAll(
          absolute(Disk.parent(depfile), Depfile.linker(Disk.read(depfile), Disk.parent(depfile))));
    }
    // Ninja and Make do notice an object that they have just made.
    read.removeIf(file -> Path.of(file).normalize().startsWith(build));
    Dependencies link = toolchain.linked(build, read, options, true);
    Path basedir = toolchain.target.project().basedir();
    return Dependencies.of(
        absolute(basedir, link.all().toList()),
        absolute(basedir, link.searchPath()),
        link.coverage(),
        root);
  }

  static List<String> absolute(Path folder, Collection<String> files) {
    return files.stream()
        .map(file -> folder.resolve(file).toString())
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** Deletes each output whose fingerprint does not match, and returns those that stay. */
  Map<String, String> deleteOutdated(Map<String, String> known) {
    Map<String, String> kept = new ConcurrentSkipListMap<>();
    Parallel.forEachIfMany(
        outputs.entrySet(),
        output -> {
          String key = key(output.getKey());
          String fingerprint = known.getOrDefault(key, Fingerprints.UNKNOWN);
          if (fingerprints.matches(output.getValue(), fingerprint)) {
            kept.put(key, fingerprint);
          }
        });
    outputs.keySet().stream()
        .filter(file -> !kept.containsKey(key(file)))
        .toList()
        .forEach(CmakeOutputs::delete);
    return kept;
  }

  /** A library with a version is a link, which Ninja would make again without linking. */
  static void delete(Path output) {
    Disk.delete(Disk.real(output));
    Disk.delete(output);
  }

  /** An object from the cache brings its fingerprint, which holds whatever was edited meanwhile. */
  Map<String, String> adding(Map<String, String> known, List<Made> cached) {
    Map<String, String> all = new HashMap<>(known);
    for (Made object : cached) {
      if (object.read().equals(outputs.get(object.file()))) {
        all.put(key(object.file()), object.fingerprint());
      }
    }
    return all;
  }

  /** Adds the outputs that a build has made to those that were known. */
  Map<String, String> record(Map<String, String> known, Stillness still) {
    Map<String, String> all = new TreeMap<>();
    outputs.forEach(
        (file, read) -> {
          String key = key(file);
          all.put(
              key, known.containsKey(key) ? known.get(key) : fingerprints.ofFinished(read, still));
        });
    return all;
  }

  /** The outputs among {@code all} that were not known before, or that are {@code waiting}. */
  List<Made> newlyMade(
      Map<String, String> known, Map<String, String> all, Predicate<Path> waiting) {
    List<Made> made = new ArrayList<>();
    outputs.forEach(
        (file, read) -> {
          String key = key(file);
          if (!known.containsKey(key) || waiting.test(file)) {
            made.add(new Made(file, read, all.getOrDefault(key, Fingerprints.UNKNOWN)));
          }
        });
    return made;
  }

  /** A fingerprint holds for one version of an output. */
  static String key(Path output) {
    return Disk.portable(output) + " " + Stamp.of(output).text();
  }

  /** What was read for all but some targets, so that a jar is the same whether or not tests ran. */
  FilesRead filesRead(List<FileApi.CmakeTarget> leftOut) {
    Map<Path, Dependencies> counted = new HashMap<>(outputs);
    for (FileApi.CmakeTarget target : leftOut) {
      String folder = "/CMakeFiles/" + target.name() + ".dir/";
      counted
          .keySet()
          .removeIf(file -> file.equals(target.artifact()) || Disk.portable(file).contains(folder));
    }
    FilesRead read = FilesRead.of(counted.values(), fingerprints);
    return new FilesRead(
        Set.copyOf(absolute(root, read.files())),
        Set.copyOf(absolute(root, read.searched())),
        read.asked(),
        Set.of(),
        Set.of(),
        read.mayEmbed());
  }
}
