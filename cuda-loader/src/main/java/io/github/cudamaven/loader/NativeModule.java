package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Keys;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.library.SystemSearch;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** A main jar's description of its native code, and the natives jars on the class path for it. */
final class NativeModule {
  // Where the class path cannot be listed, variants are asked for by name, for decades of majors.
  private static final int OLDEST_MAJOR = 10;
  private static final int NEWEST_MAJOR = 22;

  static final String IF_DAMAGED = "If that jar is damaged, download or build it again.";

  final Resources resources;
  final String folder;

  /** The variants whose manifests could not be read. */
  final Map<Variant, Refusal> damaged = new LinkedHashMap<>();

  private final URL place;
  private final Fields descriptor;
  private final boolean callersOwn;
  private final SortedSet<String> listed = new TreeSet<>();
  private final @Nullable File builtJars;

  private NativeModule(Resources resources, String folder, boolean callersOwn) throws IOException {
    this.resources = resources;
    this.folder = folder;
    this.callersOwn = callersOwn;
    place = resources.first(folder + Layout.DESCRIPTOR);
    descriptor = resources.fields(place);
    builtJars =
        place.getProtocol().equals("file")
            ? BuildFolder.list(Resources.file(place), folder + Layout.DESCRIPTOR)
            : null;
    if (builtJars != null) {
      resources.addBuiltJars(builtJars.toURI().toURL());
    }
    // Failsafe gives the tests the main jar in place of the classes folder.
    for (URL list : resources.inFolders(folder + Layout.BUILD_JARS)) {
      resources.addBuiltJars(list);
    }
    for (String file : resources.list(folder)) {
      listed.add(file.substring(0, file.indexOf('/') + 1));
    }
  }

  /** The caller's own module if that has the name; otherwise the one module that has it. */
  static NativeModule find(Resources resources, String kind, String name) throws IOException {
    SortedSet<String> known = new TreeSet<>();
    for (String folder : pointedAt(resources, Layout.CALLER, resources.caller.getName())) {
      NativeModule module = new NativeModule(resources, folder, true);
      if (module.descriptor.list(kind).contains(name)) {
        return module;
      }
      known.addAll(module.descriptor.list(kind));
    }
    List<String> folders = new ArrayList<>(pointedAt(resources, kind, name));
    String noun = kind.substring("by-".length());
    if (folders.size() > 1) {
      throw new Refusal(
          "several modules have a " + noun + " of that name: " + folders,
          "Call CudaLoader from a class of the one that you mean.");
    }
    if (folders.isEmpty()) {
      known.addAll(resources.list(Layout.pointer(kind, "")));
      String others =
          known.isEmpty()
              ? "There is none at all: build the module with cuda-maven-plugin's build goal, as mvn"
                  + " process-classes does."
              : "Those that exist: " + String.join(", ", known) + ".";
      throw new Refusal(
          "no " + noun + " of that name is on the class path of " + resources.caller.getName(),
          others);
    }
    return new NativeModule(resources, folders.get(0), false);
  }

  /**
   * The one other module that has a library of this name; null if there is none, or if a parent
   * class loader has it, for which that library would have to be loaded.
   */
  @Nullable
  NativeModule providerOf(String library) throws IOException {
    Set<String> folders = pointedAt(resources, Layout.LIBRARY, library);
    folders.remove(folder);
    String other = folders.size() == 1 ? folders.iterator().next() : null;
    ClassLoader parent = resources.loader.getParent();
    return other == null
            || (parent != null && parent.getResource(other + Layout.DESCRIPTOR) != null)
        ? null
        : new NativeModule(resources, other, true);
  }

  /** Another class loader's jar that shows as replaced may be that of an earlier deployment. */
  void refuseIfReplaced() throws IOException {
    if (resources.loader == ClassLoader.getSystemClassLoader()) {
      ClassPathFiles.refuseIfReplaced(place);
    }
  }

  /** Whether its classes folder is on the class path, in the project that Maven has built. */
  boolean runsFromItsBuild() {
    return builtJars != null;
  }

  private static Set<String> pointedAt(Resources resources, String kind, String name)
      throws IOException {
    Set<String> folders = new LinkedHashSet<>();
    for (URL url : resources.all(Layout.pointer(kind, name))) {
      folders.addAll(resources.fields(url).list(Keys.MODULES));
    }
    return folders;
  }

  LoaderState state() {
    return LoaderState.of(resources.loader);
  }

  /** Whether the caller is in its jar under a name that the build did not see, as after shading. */
  boolean mayBeRelocated() throws IOException {
    if (callersOwn) {
      return false;
    }
    String file = folder + Layout.DESCRIPTOR;
    String url = place.toString();
    URL caller =
        resources.loader.getResource(resources.caller.getName().replace('.', '/') + ".class");
    String jar = url.substring(0, Math.max(0, url.length() - file.length()));
    return caller != null && caller.toString().startsWith(jar);
  }

  /** Where the build found NVIDIA's libraries, if this runs in that build's project. */
  List<File> buildFolders(Variant variant) throws IOException {
    List<URL> lists = resources.inFolders(Layout.variant(folder, variant) + Layout.BUILD_FOLDERS);
    File own =
        builtJars == null
            ? null
            : new File(builtJars.getParent(), variant + "/" + Layout.BUILD_FOLDERS);
    if (own != null && own.exists()) {
      lists.add(own.toURI().toURL());
    }
    List<File> folders = new ArrayList<>();
    for (URL url : lists) {
      folders.addAll(SystemSearch.folders(resources.fields(url).find(Keys.FOLDERS)));
    }
    return folders;
  }

  boolean accepts(NativesManifest manifest) {
    return manifest.belongsTo(descriptor);
  }

  /** Whether its natives jars are for one platform each, rather than kernels alone. */
  boolean hasLibraries() {
    return !descriptor.list(Layout.LIBRARY).isEmpty();
  }

  /** The natives jars for one platform, newest CUDA first and the CPU last. */
  List<NativesManifest> manifests(@Nullable Platform platform) throws IOException {
    return manifests(platform, true);
  }

  /** {@code thorough} also asks by name for the CUDA variants that the list does not show. */
  List<NativesManifest> manifests(@Nullable Platform platform, boolean thorough)
      throws IOException {
    List<NativesManifest> manifests = new ArrayList<>();
    for (Variant variant : variants(platform, thorough)) {
      for (URL url : resources.all(Layout.variant(folder, variant) + Layout.MANIFEST)) {
        try {
          manifests.add(new NativesManifest(Fields.read(resources.open(url))).validated());
        } catch (IOException | IllegalArgumentException e) {
          damaged.put(
              variant, new Refusal("cannot read " + url + ": " + e.getMessage(), IF_DAMAGED));
        }
      }
    }
    return manifests;
  }

  private List<Variant> variants(@Nullable Platform platform, boolean thorough) {
    TreeSet<Integer> majors = new TreeSet<>();
    String cuda = (platform == null ? "" : platform + "-") + "cuda";
    boolean listsAny = listed.contains(platform + "-cpu/");
    for (String name : listed) {
      listsAny |= name.contains("cuda");
      if (name.startsWith(cuda)
          && name.length() == cuda.length() + 3
          && Character.isDigit(name.charAt(cuda.length()))) {
        majors.add(Variant.parse(name.replace("/", "")).cudaMajor());
      }
    }
    // A jar that was repacked without entries for its folders does not show in the list.
    for (int major = OLDEST_MAJOR; (thorough || !listsAny) && major <= NEWEST_MAJOR; major++) {
      majors.add(major);
    }
    List<Variant> variants = new ArrayList<>();
    for (int major : majors.descendingSet()) {
      variants.add(new Variant(platform, major));
    }
    variants.add(new Variant(platform, Variant.CPU));
    return variants;
  }

  /** The natives jars that the main jar's build or release had. An older main jar names none. */
  Map<Variant, String> classifiers() {
    Map<Variant, String> classifiers = new LinkedHashMap<>();
    for (String jar : descriptor.list(Keys.JARS)) {
      String[] parts = jar.split(":", 2);
      classifiers.put(Variant.parse(parts[0]), parts[parts.length - 1]);
    }
    return classifiers;
  }

  /** The dependency on one of its natives jars, to paste into a POM. */
  String dependency(String classifier) {
    return dependency(
        descriptor.get(Keys.GROUP_ID),
        descriptor.get(Keys.ARTIFACT_ID),
        descriptor.get(Keys.VERSION),
        classifier);
  }

  static String dependency(String group, String artifact, String version, String classifier) {
    return String.format(
        "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version><classifier>%s</classifier></dependency>",
        group, artifact, version, classifier);
  }
}
