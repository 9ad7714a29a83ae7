package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a build needs of a toolkit besides nvcc and the runtime.
 *
 * @param libraries NVIDIA's, by the names under which they are linked
 * @param nvrtcFor the machine on which its NVRTC must run; null if none must
 * @param crossFor another platform whose runtime it must have
 */
public record Needs(
    Set<Component> components,
    List<String> libraries,
    @Nullable Host nvrtcFor,
    @Nullable Platform crossFor) {
  public static final Needs NOTHING = new Needs(Set.of(), List.of());

  public Needs(Set<Component> components, List<String> libraries) {
    this(components, libraries, null, null);
  }

  /** Reads the components option. */
  public static Set<Component> components(Configuration configuration) {
    Set<Component> components = EnumSet.noneOf(Component.class);
    for (String word : configuration.words(Option.COMPONENTS)) {
      String choices = Text.commas(Stream.of(Component.values()).map(Component::id).toList());
      String fix = "Choose from: " + choices + ".";
      components.add(Component.named(word).orElseThrow(() -> Option.COMPONENTS.invalid(word, fix)));
    }
    return components;
  }

  /**
   * Whether a link must be in the toolkit. An add-on such as cuDNN, or a library of the driver's,
   * may be installed apart from it, as it is if one of {@code includeFolders} has its header.
   */
  public static boolean comesFromToolkit(String link, List<Path> includeFolders) {
    Component part = UserInput.isPath(link) ? null : Component.ofLibrary(link).orElse(null);
    return part != null
        && (CudaLibraries.isToolkit(link) || Disk.find(includeFolders, part.header()).isEmpty());
  }

  /** The names of what a toolkit lacks. */
  public List<String> missingIn(Toolkit toolkit) {
    Toolkit forTarget = crossFor == null ? toolkit : toolkit.crossFor(crossFor).orElse(null);
    if (forTarget == null) {
      return List.of("the runtime for " + crossFor);
    }
    Set<String> missing = new LinkedHashSet<>();
    components.stream()
        .filter(each -> !each.isIn(forTarget))
        .map(Component::id)
        .forEach(missing::add);
    libraries.stream().filter(name -> forTarget.linkable(name).isEmpty()).forEach(missing::add);
    if (nvrtcFor != null && toolkit.nvrtc(nvrtcFor).isEmpty()) {
      missing.add(Component.NVRTC.id());
    }
    return List.copyOf(missing);
  }

  /** The parts to install, each with whether its static libraries are needed. */
  Map<Component, Boolean> parts() {
    Map<Component, Boolean> parts = new EnumMap<>(Component.class);
    components.forEach(each -> parts.put(each, false));
    if (nvrtcFor != null) {
      parts.put(Component.NVRTC, false);
    }
    List<String> names = new ArrayList<>(libraries);
    names.addAll(StaticLibraries.neededBy(libraries));
    for (String name : names) {
      boolean isStatic = name.contains("_static");
      Component.ofLibrary(name).ifPresent(part -> parts.merge(part, isStatic, Boolean::logicalOr));
    }
    return parts;
  }

  /** The parts that those open as they run. No package of theirs depends on these. */
  Set<Component> opened() {
    Set<Component> opened = EnumSet.noneOf(Component.class);
    for (Component part : parts().keySet()) {
      String library = part == Component.CUBLAS ? "cublasLt" : part.id();
      CudaLibraries.opened(library).forEach(name -> Component.named(name).ifPresent(opened::add));
    }
    return opened;
  }
}
