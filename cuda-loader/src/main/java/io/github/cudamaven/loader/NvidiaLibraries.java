package io.github.cudamaven.loader;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.library.LibraryFile;
import io.github.cudamaven.loader.library.SystemSearch;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import io.github.cudamaven.loader.nvidia.LibraryVersion;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Finds NVIDIA's shared libraries for one library, before anything is loaded. */
final class NvidiaLibraries {
  /** A file to load, and the names of those to load before it. */
  static final class Found {
    final File file;
    final List<String> needs;

    Found(File file, List<String> needs) {
      this.file = file;
      this.needs = needs;
    }
  }

  /**
   * By the names under which they are needed. A bundled one is here only if it is loaded already.
   */
  final Map<String, Found> found = new LinkedHashMap<>();

  /** Those that are nowhere to be seen. A library's own search path may still lead to them. */
  final Set<String> missing = new LinkedHashSet<>();

  private final Resources resources;
  private final Platform platform;
  private final LinkedAgainst linked;
  private final Map<String, Set<String>> passedOver = new LinkedHashMap<>();
  private final Set<String> started = new HashSet<>();
  private final Set<String> allLinked = new LinkedHashSet<>();
  private final Set<String> shipped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final List<File> preferred;
  private @Nullable Set<File> installed;

  private NvidiaLibraries(NativeModule module, NativesManifest manifest, List<NativeFile> files)
      throws IOException {
    this.resources = module.resources;
    this.platform = requireNonNull(manifest.variant().platform());
    this.linked = new LinkedAgainst(manifest, files);
    this.preferred = new ArrayList<>(ToolkitFolders.named());
    preferred.addAll(module.buildFolders(manifest.variant()));
    for (NativeFile file : files) {
      shipped.add(file.fileName());
      allLinked.addAll(file.linked());
    }
  }

  /** Throws UnsatisfiedLinkError if a needed one exists only in versions that will not do. */
  static NvidiaLibraries find(NativeModule module, NativesManifest manifest, List<NativeFile> files)
      throws IOException {
    NvidiaLibraries libraries = new NvidiaLibraries(module, manifest, files);
    libraries.resolveNeeds(files);
    return libraries;
  }

  private void resolveNeeds(List<NativeFile> files) throws IOException {
    Set<String> needs = new LinkedHashSet<>();
    for (NativeFile file : files) {
      needs.addAll(file.needs());
    }
    for (NativeFile file : files) {
      if (!ShippedFile.isNvidias(file) || ProcessLibraries.find(file.fileName()) == null) {
        needs.remove(file.fileName());
      }
    }
    resolveAll(needs);
    for (NativeFile file : files) {
      replaceIfUnpaired(file);
    }
    if (!missing.isEmpty()) {
      // So that the advice is complete the first time.
      needs.addAll(allLinked);
      for (NativeFile file : files) {
        needs.remove(file.fileName());
      }
      resolveAll(needs);
    }
    if (!Collections.disjoint(missing, passedOver.keySet())) {
      // The system's own search might take one of those.
      throw new UnsatisfiedLinkError(advice());
    }
  }

  private void resolveAll(Set<String> names) throws IOException {
    for (String name : names) {
      if (CudaLibraries.isRedistributable(name) && !resolve(name, null, false)) {
        missing.add(name);
      }
    }
  }

  /** A bundled cuBLAS cannot be used with another version's cuBLASLt that is loaded already. */
  private void replaceIfUnpaired(NativeFile file) throws IOException {
    String name = file.fileName();
    for (String need : file.needs()) {
      Found other = found.get(need);
      if (ShippedFile.isNvidias(file)
          && !found.containsKey(name)
          && other != null
          && areOnePart(name, need)) {
        String problem = pairProblem(need, linked.version(need), other);
        if (problem != null) {
          passOver(name, "the bundled one", problem);
          if (!resolve(name, new LibraryPlace(other.file.getParentFile()), false)) {
            missing.add(name);
          }
        }
      }
    }
  }

  /** Those work only with each other's own version. */
  private static boolean areOnePart(String name, String need) {
    return CudaLibraries.part(need).equals(CudaLibraries.part(name));
  }

  private static @Nullable String pairProblem(String need, @Nullable Version own, Found other)
      throws IOException {
    Version inUse = other.file.canRead() ? LibraryVersion.of(other.file) : null;
    return own == null || inUse == null || own.equals(inUse)
        ? null
        : "it goes with " + need + " " + own + ", and " + inUse + " is in use";
  }

  /** {@code near} is the place of the library that needs it, if that is one of NVIDIA's. */
  private boolean resolve(String name, @Nullable LibraryPlace near, boolean onlyNear)
      throws IOException {
    if (found.containsKey(name) || started.contains(name)) {
      return true;
    }
    File loaded = ProcessLibraries.find(name);
    if (loaded != null) {
      String problem = loaded.canRead() ? linked.problem(name, loaded, null) : null;
      if (problem == null) {
        found.put(name, new Found(loaded, Collections.<String>emptyList()));
        return true;
      }
      return passOver(
          name,
          loaded + ", which this JVM has loaded already",
          problem + ". A process holds one library of a name, so load the newer one first");
    }
    started.add(name);
    try {
      for (LibraryPlace place :
          onlyNear ? Collections.singletonList(requireNonNull(near)) : places(name, near)) {
        Set<String> before = new HashSet<>(found.keySet());
        if (place.has(name) && take(name, place)) {
          return true;
        }
        found.keySet().retainAll(before);
      }
      return false;
    } finally {
      started.remove(name);
    }
  }

  private List<LibraryPlace> places(String name, @Nullable LibraryPlace near) throws IOException {
    List<LibraryPlace> places = new ArrayList<>();
    if (near != null) {
      places.add(near);
    }
    for (File folder : preferred) {
      places.add(new LibraryPlace(folder));
    }
    places.addAll(RedistJar.find(resources, platform, name));
    installed = installed == null ? ToolkitFolders.installed() : installed;
    for (File folder : installed) {
      places.add(new LibraryPlace(folder));
    }
    for (File folder : ToolkitFolders.ofJava()) {
      places.add(LibraryPlace.unlabelled(folder));
    }
    for (File file : new SystemSearch(new File("/"), System.getenv()).find(name)) {
      places.add(LibraryPlace.unlabelled(file.getParentFile()));
    }
    return places;
  }

  /** Takes a library from a place, with all that it needs, if they will do. */
  private boolean take(String name, LibraryPlace place) throws IOException {
    String problem = linked.majorProblem(name, place);
    if (problem != null) {
      return passOver(name, place, problem);
    }
    File library = place.file(name);
    List<String> needs;
    try (LibraryFile file = LibraryFile.open(library)) {
      if (file.platform() != platform) {
        return passOver(name, place, "it is for another machine type");
      }
      needs = file.needs();
    } catch (IOException e) {
      return passOver(name, place, e.getMessage());
    }
    for (String need : needs) {
      if (CudaLibraries.isRedistributable(need)
          && !shipped.contains(need)
          && !resolve(need, place, areOnePart(name, need))) {
        String why = passedOver.containsKey(need) ? "and none will do" : "which is missing";
        return passOver(name, place, "it needs " + need + ", " + why);
      }
    }
    for (String need : needs) {
      Found other = found.get(need);
      if (other != null && place.has(need) && areOnePart(name, need)) {
        problem = pairProblem(need, LibraryVersion.of(place.file(need)), other);
        if (problem != null) {
          return passOver(name, place, problem);
        }
      }
    }
    needs.addAll(resolveOpened(name, place));
    problem = linked.problem(name, library, place.release(linked.cuda.major()));
    if (problem != null) {
      return passOver(name, place, problem);
    }
    found.put(name, new Found(library, needs));
    return true;
  }

  /** It asks for these by name as it runs, and gets those that are loaded by then. */
  private List<String> resolveOpened(String name, LibraryPlace place) throws IOException {
    List<String> opened = new ArrayList<>();
    Set<String> others = new TreeSet<>(place.names());
    others.addAll(allLinked);
    for (String other : others) {
      if (CudaLibraries.opens(name, other)
          && CudaLibraries.isRunTimeName(other)
          && (shipped.contains(other) || resolve(other, place, false))) {
        opened.add(other);
      }
    }
    return opened;
  }

  private boolean passOver(String name, Object place, @Nullable String problem) {
    passedOver.putIfAbsent(name, new LinkedHashSet<String>());
    requireNonNull(passedOver.get(name)).add(place + ": " + problem);
    return false;
  }

  /** What is missing, what was skipped, and how to get it. */
  String advice() {
    List<String> lines = new ArrayList<>();
    Set<String> dependencies = new LinkedHashSet<>();
    for (String name : missing) {
      String origin = CudaLibraries.isToolkit(name) ? "comes with" : "NVIDIA ships apart, for";
      Version version = linked.version(name);
      String oldest = version == null ? "" : ", in version " + version + " or later";
      lines.add("It needs " + name + ", which " + origin + " CUDA " + linked.cuda + oldest + ".");
      for (String line : passedOver.getOrDefault(name, Collections.<String>emptySet())) {
        lines.add("  Not " + line);
      }
      dependencies.add(RedistJar.dependency(name, linked.cuda, platform));
    }
    boolean published = !dependencies.contains(null);
    if (published) {
      lines.add("Add to the application's dependencies:");
      lines.addAll(dependencies);
    }
    lines.add(
        (published ? "Or install" : "Install")
            + " it, and point CUDA_PATH or -Dcuda.home at its toolkit or folder.");
    return String.join("\n", lines);
  }
}
