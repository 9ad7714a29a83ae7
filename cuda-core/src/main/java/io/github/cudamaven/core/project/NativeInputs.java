package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.SourceTree;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The files that are a module's native code, as far as that shows without building. What a build
 * really reads is in {@link FilesRead}.
 */
public record NativeInputs(Project project, Sources sources) {
  /** How the names of files in the build folder start, wherever that is. */
  public static final String GENERATED = "target/";

  private static final Pattern SOURCE =
      Pattern.compile(
          "(?i).*\\.(c|cc|cpp|cxx|c\\+\\+|cu|cuh|h|hh|hpp|hxx|h\\+\\+|inl|inc|ipp|tpp|tcc|txx|cl|s|asm|ptx|def|map|lds?|rc|cmake|(h|hpp|cpp|c|cu|cmake)\\.in)|CMakeLists\\.txt|CMakePresets\\.json");

  /** The folders of the libraries, the CMake project and the kernels. */
  public List<Path> sourceFolders() {
    Set<Path> folders = new LinkedHashSet<>(List.of(sources.kernelFolder()));
    sources.libraries().forEach(library -> folders.addAll(library.sourceFolders()));
    if (sources.cmake() != null) {
      folders.add(sources.cmake().sourceFolder());
    }
    return List.copyOf(folders);
  }

  /** Tells the files that belong to the project from those of the machine. */
  public Predicate<Path> inCheckout() {
    return under("/.git/");
  }

  /**
   * The same without hidden folders, which may hold tools such as a conda environment. A file in
   * one counts only once a build has read it.
   */
  public Predicate<Path> owned() {
    return under("/.");
  }

  private Predicate<Path> under(String leftOut) {
    List<Path> roots = new ArrayList<>(sourceFolders());
    roots.addAll(sources.nearby());
    roots.addAll(List.of(project.folders().root(), project.folders().build()));
    return path ->
        !path.startsWith(project.workFolder())
            && roots.stream()
                .anyMatch(
                    root ->
                        path.startsWith(root)
                            && !("/" + Disk.portable(root.relativize(path)) + "/")
                                .contains(leftOut));
  }

  public static boolean looksLikeASource(Path file) {
    return SOURCE.matcher(Disk.name(file)).matches();
  }

  /** The files in the source and include folders that look like sources, by {@link #name}. */
  public SortedMap<String, Path> files() {
    Path build = project.folders().build();
    Set<Path> roots = new LinkedHashSet<>(sourceFolders());
    sources.includeFolders().stream()
        .filter(owned())
        .filter(folder -> !folder.startsWith(build))
        .forEach(roots::add);
    SortedMap<String, Path> files = new TreeMap<>();
    for (Path root : roots) {
      for (Path file : SourceTree.sources(root)) {
        // Generated sources count; the rest of the build folder does not.
        boolean counts = root.startsWith(build) || !file.startsWith(build);
        if (counts && looksLikeASource(file) && !sources.excludes().matches(file)) {
          files.put(name(file), file);
        }
      }
    }
    return files;
  }

  /** The sources that are compiled because they are there; CMake decides for itself. */
  public SortedSet<String> compiled() {
    Stream<Path> libraries =
        sources.libraries().stream().flatMap(library -> library.compiledFiles(true).stream());
    return Stream.concat(libraries, sources.compiledKernels().values().stream())
        .map(this::name)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** A file's name in every checkout and on every system: its path from the module. */
  public String name(Path file) {
    Path build = project.folders().build();
    if (file.startsWith(build)) {
      return GENERATED + Disk.portable(build.relativize(file));
    }
    boolean sameDrive = Objects.equals(file.getRoot(), project.basedir().getRoot());
    return Disk.portable(sameDrive ? project.basedir().relativize(file) : file);
  }

  public Path file(String name) {
    return name.startsWith(GENERATED)
        ? project.folders().build().resolve(name.substring(GENERATED.length()))
        : project.basedir().resolve(name).normalize();
  }
}
