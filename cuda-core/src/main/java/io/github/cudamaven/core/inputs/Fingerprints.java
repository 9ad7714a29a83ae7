package io.github.cudamaven.core.inputs;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Stamp;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Hashes all that decides a tool's result: the files that it read, and every file that it would
 * find if it searched for the same names again.
 */
public final class Fingerprints {
  /** The fingerprint of a result whose inputs cannot be known. It matches none, not even itself. */
  public static final String UNKNOWN = "unknown";

  /**
   * A folder's entries in lower case, as some file systems ignore it, and its stamp before them.
   */
  private record Listing(String stamp, Set<String> names, List<String> precompiled) {}

  /** What one list of files means for a search. Most steps share their longest list. */
  private final class Part {
    final Set<String> folders = new TreeSet<>();
    final Map<String, Set<String>> namesByStart = new HashMap<>();
    final Map<String, List<String>> candidates = new ConcurrentHashMap<>();
    final Set<String> lookups = new HashSet<>();
    final String hash;

    Part(List<String> files, List<String> searchPath) {
      List<String> parts = new ArrayList<>();
      List<String> prefixes = searchPath.stream().map(each -> inside(each, "")).toList();
      for (String file : files) {
        FileHashes.Known known = hashes.known(file);
        parts.add(file + known.hash());
        lookups.addAll(known.lookups());
        int slash = file.lastIndexOf('/');
        if (isLibrary(file)) {
          // For a linker, libx.so stands in for libx.a.
          String stem = file.substring(slash + 1, file.lastIndexOf('.'));
          List.of(".so", ".a", ".lib").forEach(extension -> addName(stem + extension));
        } else if (!isGenerated(file)) {
          // A quoted include looks beside the including file first.
          folders.add(slash < 0 ? "." : file.substring(0, Math.max(1, slash)));
        }
        for (String prefix : prefixes) {
          if (file.startsWith(prefix) && !file.startsWith("/", prefix.length())) {
            addName(file.substring(prefix.length()));
          }
        }
      }
      lookups.forEach(this::addName);
      hash = Hashes.of(parts);
    }

    private void addName(String name) {
      String start = name.substring(0, (name + "/").indexOf('/')).toLowerCase(Locale.ROOT);
      namesByStart.computeIfAbsent(start, key -> new TreeSet<>()).add(name);
    }

    /** The paths in a folder under which one of these names may exist. */
    List<String> candidatesIn(String searched) {
      return candidates.computeIfAbsent(
          searched,
          key -> {
            Set<String> paths = new TreeSet<>();
            Set<String> entries = listing(searched).names();
            for (String entry :
                entries.size() < namesByStart.size() ? entries : namesByStart.keySet()) {
              if (!entries.contains(entry)) {
                continue;
              }
              namesByStart
                  .getOrDefault(entry, Set.of())
                  .forEach(name -> paths.add(inside(searched, name)));
            }
            return List.copyOf(paths);
          });
    }
  }

  private final Path folder;
  private final Path generated;
  private final String generatedPrefix;
  private final FileHashes hashes;
  private final Map<String, Listing> listings = new ConcurrentHashMap<>();
  private final Map<String, List<String>> trees = new ConcurrentHashMap<>();
  private final Map<List<List<String>>, Part> shared = new ConcurrentHashMap<>();
  private final Map<List<String>, String> candidateHashes =
      Collections.synchronizedMap(new HashMap<>());

  /**
   * Relative paths start at {@code folder}. Only the build itself writes under {@code generated}.
   */
  public Fingerprints(Path folder, Path generated, FileHashes hashes) {
    this.folder = folder;
    this.generated = generated;
    this.hashes = hashes;
    generatedPrefix =
        Disk.portable(generated.startsWith(folder) ? folder.relativize(generated) : generated)
            + "/";
  }

  public boolean matches(Dependencies dependencies, String fingerprint) {
    return !fingerprint.equals(UNKNOWN) && fingerprint.equals(of(dependencies));
  }

  /**
   * The fingerprint of a call that has ended; {@link #UNKNOWN} if anything that it depends on
   * changed meanwhile.
   */
  public String ofFinished(Dependencies dependencies, Stillness still) {
    String fingerprint = of(dependencies);
    List<Part> parts = parts(dependencies);
    Set<String> folders = folders(dependencies, parts);

    Stream<String> files =
        Stream.concat(
            dependencies.all(),
            candidates(parts, folders).stream()
                .flatMap(List::stream)
                .filter(file -> !isLibrary(file)));
    boolean steady =
        dependencies.all().noneMatch(file -> hashes.of(file).equals(FileHashes.ABSENT))
            && files.allMatch(file -> still.heldStill(file, hashes.known(file).stamp()))
            && folders.stream().allMatch(each -> still.heldStill(each, listing(each).stamp()));
    return steady ? fingerprint : UNKNOWN;
  }

  private Set<String> folders(Dependencies dependencies, List<Part> parts) {
    Set<String> folders = new TreeSet<>(dependencies.searchPath());
    parts.forEach(part -> folders.addAll(part.folders));
    return folders;
  }

  /** The names that a file asks __has_include for; "*" stands for any. */
  List<String> namesAskedBy(String file) {
    return hashes.known(file).lookups().stream()
        .filter(name -> !name.equals(HiddenLookups.EMBEDS))
        .toList();
  }

  boolean embeds(String file) {
    return hashes.known(file).lookups().contains(HiddenLookups.EMBEDS);
  }

  private String of(Dependencies dependencies) {
    List<Part> parts = parts(dependencies);
    boolean embeds = parts.stream().anyMatch(part -> part.lookups.contains(HiddenLookups.EMBEDS));
    if (dependencies.coverage() == Dependencies.Coverage.INCOMPLETE
        || (embeds && dependencies.coverage() != Dependencies.Coverage.COMPLETE)) {
      return UNKNOWN;
    }
    Set<String> folders = folders(dependencies, parts);
    List<String> all = new ArrayList<>(parts.stream().map(part -> part.hash).toList());
    for (List<String> paths : candidates(parts, folders)) {
      all.add(candidateHashes.computeIfAbsent(paths, this::hashOfExisting));
    }
    // A folder in which nothing is found leaves no mark, so that checkouts share results.
    all.removeIf(String::isEmpty);
    if (parts.stream().anyMatch(part -> part.lookups.contains(HiddenLookups.ANY_FILE))) {
      folders.forEach(each -> all.addAll(tree(each)));
    }
    return Hashes.of(all);
  }

  private List<Part> parts(Dependencies dependencies) {
    List<String> searchPath = dependencies.searchPath();
    Part system =
        shared.computeIfAbsent(
            List.of(dependencies.system(), searchPath),
            key -> new Part(dependencies.system(), searchPath));
    return List.of(system, new Part(dependencies.project(), searchPath));
  }

  private List<List<String>> candidates(List<Part> parts, Set<String> folders) {
    List<List<String>> lists = new ArrayList<>();
    for (String searched : folders) {
      parts.forEach(part -> lists.add(part.candidatesIn(searched)));
      // gcc takes x.h.gch for x.h, and then lists neither.
      lists.add(listing(searched).precompiled());
    }
    lists.removeIf(List::isEmpty);
    return lists;
  }

  /** A library that was not read may be huge, and only its being there counts. */
  private String hashOfExisting(List<String> paths) {
    List<String> parts = new ArrayList<>();
    for (String path : paths) {
      if (isLibrary(path)
          ? Depfile.isFile(folder, path)
          : !hashes.of(path).equals(FileHashes.ABSENT)) {
        parts.add(isLibrary(path) ? path : path + hashes.of(path));
      }
    }
    return parts.isEmpty() ? "" : Hashes.of(parts);
  }

  private Listing listing(String searched) {
    return listings.computeIfAbsent(
        searched,
        key -> {
          Path path = folder.resolve(searched);
          String stamp = Stamp.of(path).text();
          // An empty first part stands for an absolute name.
          Set<String> names = new HashSet<>(List.of(".", "..", ""));
          List<String> precompiled = new ArrayList<>();
          for (String name : Objects.requireNonNullElse(path.toFile().list(), new String[0])) {
            names.add(name.toLowerCase(Locale.ROOT));
            if (name.endsWith(".gch")) {
              precompiled.add(inside(searched, name));
            }
          }
          Collections.sort(precompiled);
          return new Listing(stamp, names, precompiled);
        });
  }

  private List<String> tree(String searched) {
    return trees.computeIfAbsent(
        searched,
        key -> {
          Path root = folder.resolve(searched);
          List<String> files =
              SourceTree.files(root).stream()
                  .filter(
                      file -> root.startsWith(generated) || !file.normalize().startsWith(generated))
                  .map(file -> Disk.portable(root.relativize(file)))
                  .toList();
          return files.isEmpty() ? List.of() : List.of(searched, Hashes.of(files));
        });
  }

  private boolean isGenerated(String file) {
    return file.startsWith(generatedPrefix) && !file.contains("/../");
  }

  private static String inside(String searched, String name) {
    return searched.equals(".") || name.startsWith("/") ? name : searched + "/" + name;
  }

  private static boolean isLibrary(String file) {
    return file.endsWith(".so") || file.endsWith(".a") || file.endsWith(".lib");
  }
}
