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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** A main jar's description of its native code, and the natives jars on the class path for it. */
final class NativeModule {
  // Where the class path cannot be listed, variants are asked for by name, for decades of majors.
  private static final int OLDEST_MAJOR = 10;
  private static final int NEWEST_MAJOR = 22;

  final Resources resources;
  final String folder;

  /** A line for each manifest that could not be read. */
  final Set<String> damaged = new LinkedHashSet<>();

  private final Fields descriptor;
  private final boolean callersOwn;
  private final SortedSet<String> listed;

  private NativeModule(Resources resources, String folder, boolean callersOwn) throws IOException {
    this.resources = resources;
    this.folder = folder;
    this.callersOwn = callersOwn;
    this.descriptor = resources.fields(resources.first(folder + Layout.DESCRIPTOR));
    resources.addBuiltJars(folder);
    listed = resources.children(folder);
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
      throw new UnsatisfiedLinkError(
          String.format(
              "Several modules have a %s named %s: %s. Call CudaLoader from a class of the one that"
                  + " you mean.",
              noun, name, folders));
    }
    if (folders.isEmpty()) {
      known.addAll(resources.list(Layout.pointer(kind, "")));
      String others =
          known.isEmpty()
              ? "There is none at all: build the module with cuda-maven-plugin's build goal."
              : "Those that exist: " + String.join(", ", known) + ".";
      throw new UnsatisfiedLinkError(
          String.format(
              "No %s named %s is on the class path of %s. %s",
              noun, name, resources.caller.getName(), others));
    }
    return new NativeModule(resources, folders.get(0), false);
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
    String url = resources.first(file).toString();
    URL caller =
        resources.loader.getResource(resources.caller.getName().replace('.', '/') + ".class");
    String jar = url.substring(0, Math.max(0, url.length() - file.length()));
    return caller != null && caller.toString().startsWith(jar);
  }

  /** Where the build found NVIDIA's libraries. Only the module's own tests have this list. */
  List<File> buildFolders(Variant variant) throws IOException {
    List<File> folders = new ArrayList<>();
    for (URL url : resources.all(Layout.variant(folder, variant) + Layout.BUILD_FOLDERS)) {
      // In a tests jar, the list is another machine's.
      if (url.getProtocol().equals("file")) {
        folders.addAll(SystemSearch.folders(resources.fields(url).find(Keys.FOLDERS)));
      }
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

  /** {@code thorough} also asks by name for CUDA variants, if the list shows only others. */
  List<NativesManifest> manifests(@Nullable Platform platform, boolean thorough)
      throws IOException {
    List<NativesManifest> manifests = new ArrayList<>();
    for (Variant variant : variants(platform, thorough)) {
      for (URL url : resources.all(Layout.variant(folder, variant) + Layout.MANIFEST)) {
        try {
          manifests.add(new NativesManifest(Fields.read(resources.open(url))).validated());
        } catch (IOException | IllegalArgumentException e) {
          damaged.add(
              String.format(
                  "%s: cannot read %s: %s. If that jar is damaged, download or build it again",
                  variant, url, e.getMessage()));
        }
      }
    }
    return manifests;
  }

  private List<Variant> variants(@Nullable Platform platform, boolean thorough) {
    boolean listsAny = false;
    List<Variant> variants = new ArrayList<>();
    String cuda = (platform == null ? "" : platform + "-") + "cuda";
    // The names are sorted, and these majors all have two digits.
    for (String name : listed) {
      listsAny |= name.contains("cuda") || name.equals(platform + "-cpu");
      if (name.startsWith(cuda)
          && name.length() == cuda.length() + 2
          && Character.isDigit(name.charAt(cuda.length()))) {
        variants.add(0, Variant.parse(name));
      }
    }

    // A jar that was repacked without entries for its folders does not show in the list.
    if (variants.isEmpty() && (thorough || !listsAny)) {
      for (int major = NEWEST_MAJOR; major >= OLDEST_MAJOR; major--) {
        variants.add(new Variant(platform, major));
      }
    }
    variants.add(new Variant(platform, Variant.CPU));
    return variants;
  }

  /** The dependency that provides a variant, to paste into a POM. */
  String dependency(Variant variant) {
    return dependency(
        descriptor.get(Keys.GROUP_ID),
        descriptor.get(Keys.ARTIFACT_ID),
        descriptor.get(Keys.VERSION),
        variant.classifier(descriptor.get(Keys.CLASSIFIER_TEMPLATE)));
  }

  static String dependency(String group, String artifact, String version, String classifier) {
    return String.join(
        "\n",
        "  <dependency>",
        "    <groupId>" + group + "</groupId>",
        "    <artifactId>" + artifact + "</artifactId>",
        "    <version>" + version + "</version>",
        "    <classifier>" + classifier + "</classifier>",
        "  </dependency>");
  }
}
