package io.github.cudamaven.core.inputs;

import static io.github.cudamaven.core.inputs.FolderListings.inside;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Hashes all that decides a tool's result: the files that it read, and every file that it would
 * find if it searched for the same names again.
 *
 * <p>A fingerprint is the sum of one SHA-256 for each of those files. So the work on a header is
 * done once, however many sources read it.
 */
public final class Fingerprints {
  /** The fingerprint of a result whose inputs cannot be known. It matches none, not even itself. */
  public static final String UNKNOWN = "unknown";

  private static final Pattern INSTALLED_FOR_LINKS = Pattern.compile("/.*\\.(a|o|so(\\.\\d+)*)");

  /** What one version of a file adds to a fingerprint. */
  private record Term(String hash, long high, long low) {
    static Term of(String path, String hash) {
      ByteBuffer bits = ByteBuffer.wrap(Hashes.digest().digest(path.concat(hash).getBytes(UTF_8)));
      return new Term(hash, bits.getLong(), bits.getLong());
    }
  }

  /** A name that was searched for, and its path in each folder that may have it. */
  private record Name(String text, Collection<String> folders, Map<String, String> paths) {}

  /**
   * What reading one file means for a search.
   *
   * @param beside the folder in which its quoted includes look first, if it has any
   */
  private record Read(List<String> lookups, @Nullable String beside, List<Name> names) {}

  /** The folders that one call searched, and the names that it searched for. */
  private final class Search {
    final Set<String> folders;
    final List<Name> names = new ArrayList<>();
    final Set<String> lookups = new HashSet<>();

    Search(Dependencies call) {
      folders = new HashSet<>(call.searchPath());
      Map<String, Read> known =
          reads.computeIfAbsent(call.searchPath(), key -> new ConcurrentHashMap<>());
      for (List<String> files : List.of(call.system(), call.project())) {
        for (String file : files) {
          List<String> asked = hashes.known(file).lookups();
          Read read = known.get(file);
          if (read == null || !read.lookups().equals(asked)) {
            read = read(file, asked, call.searchPath());
            known.put(file, read);
          }
          if (read.beside() != null) {
            folders.add(read.beside());
          }
          names.addAll(read.names());
          lookups.addAll(asked);
        }
      }
    }

    /** The paths in some folders under which one of the names may exist. */
    List<String> candidatesIn(Set<String> searched) {
      List<String> paths = new ArrayList<>();
      for (String each : searched) {
        // gcc takes x.h.gch for x.h, and then lists neither.
        paths.addAll(listings.of(each).precompiled());
      }
      for (Name name : names) {
        for (String each : name.folders()) {
          if (searched.contains(each)) {
            String path = name.paths().get(each);
            if (path == null) {
              path = inside(each, name.text());
              name.paths().put(each, path);
            }
            paths.add(path);
          }
        }
      }
      return paths;
    }
  }

  private final Path folder;
  private final Path generated;
  private final String generatedPrefix;
  private final FileHashes hashes;
  private final FolderListings listings;
  private final Map<String, Term> terms = new ConcurrentHashMap<>();
  private final Map<String, Term> trees = new ConcurrentHashMap<>();
  private final Map<String, Name> allNames = new ConcurrentHashMap<>();
  private final Map<List<String>, Map<String, Read>> reads = new ConcurrentHashMap<>();

  /**
   * Relative paths start at {@code folder}. Only the build itself writes under {@code generated}.
   */
  public Fingerprints(Path folder, Path generated, FileHashes hashes) {
    this.folder = folder;
    this.generated = generated;
    this.hashes = hashes;
    listings = new FolderListings(folder);
    generatedPrefix =
        Disk.portable(generated.startsWith(folder) ? folder.relativize(generated) : generated)
            + "/";
  }

  /** The same, for the files as they are from now on. */
  public Fingerprints again() {
    return new Fingerprints(folder, generated, hashes.again());
  }

  public FileHashes hashes() {
    return hashes;
  }

  public boolean matches(Dependencies dependencies, String fingerprint) {
    return !fingerprint.equals(UNKNOWN)
        && fingerprint.equals(of(dependencies, new Search(dependencies)));
  }

  /**
   * The fingerprint of a call that has ended; {@link #UNKNOWN} if anything that it depends on
   * changed meanwhile.
   */
  public String ofFinished(Dependencies dependencies, Stillness still) {
    Search search = new Search(dependencies);
    String fingerprint = of(dependencies, search);
    Set<String> files = new HashSet<>(search.candidatesIn(search.folders));
    files.removeIf(Fingerprints::isLibrary);
    files.addAll(dependencies.system());
    files.addAll(dependencies.project());
    boolean steady =
        dependencies.all().noneMatch(file -> hashes.of(file).equals(FileHashes.ABSENT))
            && files.stream().allMatch(file -> still.heldStill(file, hashes.known(file).stamp()))
            && search.folders.stream()
                .allMatch(each -> still.heldStill(each, listings.of(each).stamp()));
    // Within one tick of a coarse clock, a file may have been edited since it was hashed.
    FileHashes now = hashes.again();
    return steady
            && dependencies.project().stream()
                .allMatch(
                    file -> hashes.known(file).settled() || now.of(file).equals(hashes.of(file)))
        ? fingerprint
        : UNKNOWN;
  }

  /**
   * What a compile depends on, once its {@link Fragments} are judged. Those of the project and of
   * the options count together. An installed header counts alone: together, a system's have nearly
   * every letter.
   */
  public Dependencies ofCompile(Dependencies reported, List<String> options) {
    boolean assembler = reported.coverage() != Dependencies.Coverage.COMPLETE;
    List<String> own = new ArrayList<>();
    for (String option : options) {
      own.addAll(option.contains("=") ? Fragments.in("#if " + option.split("=", 2)[1]) : List.of());
    }
    reported.project().forEach(file -> own.addAll(hashes.known(file).fragments()));
    boolean joined = Fragments.makeAWord(own, assembler);
    for (String file : reported.system()) {
      joined |= Fragments.makeAWord(hashes.known(file).fragments(), assembler);
    }
    return joined ? reported.with(Dependencies.Coverage.JOINED_WORD) : reported;
  }

  /** Whether a call would have read the same files with and without these folders on its path. */
  public boolean findsNothingIn(Dependencies dependencies, Set<String> folders) {
    Search search = new Search(dependencies);
    return !search.lookups.contains(HiddenLookups.ANY_FILE)
        && !search.lookups.contains(HiddenLookups.EMBEDS)
        && search.candidatesIn(folders).stream()
            .allMatch(path -> hashes.of(path).equals(FileHashes.ABSENT));
  }

  /** The names that a file asks __has_include for; "*" means any. */
  List<String> namesAskedBy(String file) {
    List<String> names = new ArrayList<>(hashes.known(file).lookups());
    names.removeAll(List.of(HiddenLookups.EMBEDS, HiddenLookups.CLOCK));
    return names;
  }

  boolean embeds(String file) {
    return hashes.known(file).lookups().contains(HiddenLookups.EMBEDS);
  }

  private String of(Dependencies call, Search search) {
    if (call.coverage().compareTo(Dependencies.Coverage.INCOMPLETE) >= 0
        || search.lookups.contains(HiddenLookups.CLOCK)
        || (search.lookups.contains(HiddenLookups.EMBEDS)
            && call.coverage() != Dependencies.Coverage.COMPLETE)) {
      return UNKNOWN;
    }
    List<Term> all = new ArrayList<>();
    for (List<String> files : List.of(call.system(), call.project())) {
      for (String file : files) {
        all.add(term(file, hashes.of(file)));
      }
    }
    for (String path : search.candidatesIn(search.folders)) {
      // A library that was not read may be huge, and only its being there counts.
      String hash =
          !isLibrary(path)
              ? hashes.of(path)
              : Depfile.isFile(folder, path) ? "" : FileHashes.ABSENT;
      if (!hash.equals(FileHashes.ABSENT)) {
        all.add(term(path, hash));
      }
    }
    if (search.lookups.contains(HiddenLookups.ANY_FILE)) {
      search.folders.forEach(each -> all.add(trees.computeIfAbsent(each, this::tree)));
    }
    long high = 0;
    long low = 0;
    for (Term term : all) {
      high += term.high();
      low += term.low();
    }
    return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
  }

  private Term term(String path, String hash) {
    Term term = terms.get(path);
    if (term == null || !term.hash().equals(hash)) {
      term = Term.of(path, hash);
      terms.put(path, term);
    }
    return term;
  }

  private Read read(String file, List<String> lookups, List<String> searchPath) {
    Set<String> texts = new HashSet<>(lookups);
    int slash = file.lastIndexOf('/');
    String beside = null;
    if (isLibrary(file)) {
      // For a linker, libx.so stands in for libx.a.
      String stem = file.substring(slash + 1, file.lastIndexOf('.'));
      texts.addAll(List.of(stem + ".so", stem + ".a", stem + ".lib"));
    } else if (!file.startsWith(generatedPrefix) || file.contains("/../")) {
      beside = slash < 0 ? "." : file.substring(0, Math.max(1, slash));
    }
    for (String searched : searchPath) {
      int length = searched.equals(".") ? 0 : searched.length() + 1;
      if ((length == 0 || (file.startsWith(searched) && file.startsWith("/", length - 1)))
          && !file.startsWith("/", length)) {
        // gcc spells its library folders with "..", which no name given to the linker has.
        boolean gccs =
            file.startsWith("../", length) && INSTALLED_FOR_LINKS.matcher(file).matches();
        texts.add(file.substring(gccs ? slash + 1 : length));
      }
    }
    List<Name> names = new ArrayList<>(texts.size());
    for (String text : texts) {
      names.add(
          allNames.computeIfAbsent(
              text,
              key ->
                  new Name(
                      key,
                      listings.having(FolderListings.start(key)),
                      new ConcurrentHashMap<>(2))));
    }
    return new Read(lookups, beside, names);
  }

  /** The names of all files under a folder. */
  private Term tree(String searched) {
    Path root = folder.resolve(searched);
    List<String> files =
        SourceTree.files(root).stream()
            .filter(file -> root.startsWith(generated) || !file.normalize().startsWith(generated))
            .map(file -> Disk.portable(root.relativize(file)))
            .toList();
    return files.isEmpty() ? new Term("", 0, 0) : Term.of(searched, Hashes.of(files));
  }

  private static boolean isLibrary(String file) {
    return file.endsWith(".so") || file.endsWith(".a") || file.endsWith(".lib");
  }
}
