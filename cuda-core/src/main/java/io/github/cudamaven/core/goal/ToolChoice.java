package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Spelling;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Coordinates;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.release.Repository;
import io.github.cudamaven.core.toolkit.Component;
import io.github.cudamaven.core.toolkit.HostCompiler;
import io.github.cudamaven.core.toolkit.HostCompilers;
import io.github.cudamaven.core.toolkit.MissingParts;
import io.github.cudamaven.core.toolkit.Needs;
import io.github.cudamaven.core.toolkit.NvrtcArtifacts;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.core.toolkit.Toolkits;
import io.github.cudamaven.core.toolkit.VersionRequest;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the toolkit and the host compilers of a variant. */
final class ToolChoice {
  private final Machine machine;
  private final BuildRequest request;
  private final VariantRequest variants;
  private final Toolkits toolkits;
  private final boolean auto;
  private final boolean onlyNvrtc;

  /** With {@code auto}, whatever makes a toolkit unusable must show when it is chosen. */
  ToolChoice(Machine machine, BuildRequest request, Repository repository, boolean auto) {
    this.machine = machine;
    this.request = request;
    this.variants = request.variants();
    this.auto = auto;
    onlyNvrtc = request.usesNvrtc() && !request.sources().hasLibraries();
    KernelFormat format = request.sources().kernelFormat();
    boolean ptxOnly = format == KernelFormat.PTX || format == KernelFormat.OPTIX_IR;
    toolkits =
        new Toolkits(
            machine,
            variants.search(),
            onlyNvrtc ? nvrtcArtifacts(machine, repository, ptxOnly) : null);
  }

  static NvrtcArtifacts nvrtcArtifacts(Machine machine, Repository repository, boolean ptxOnly) {
    return new NvrtcArtifacts(
        machine, (version, classifier) -> nvrtcJar(repository, version, classifier), ptxOnly);
  }

  private static Path nvrtcJar(Repository repository, String version, String classifier) {
    Coordinates jar =
        new Coordinates(NvrtcArtifacts.GROUP, NvrtcArtifacts.ARTIFACT, version, classifier, "jar");
    Optional<Path> found = repository.find(jar);
    if (found.isPresent()) {
      return found.get();
    }
    String why =
        repository.isOffline()
            ? "is not in the local repository. Run once without " + Spelling.Term.OFFLINE_FLAG
            : "none of this project's repositories has. It is on "
                + Spelling.Term.PUBLIC_REPOSITORY
                + ": have your mirror serve it";
    throw CudaException.of(
        "NVRTC comes from %s, which %s, or point %s at a toolkit that has NVRTC.",
        jar, why, Option.CUDA_HOME.flag());
  }

  boolean findsAnyToolkit() {
    return toolkits.find(VersionRequest.ANY).isPresent();
  }

  /** A toolkit that has every part that is needed, and a host compiler to go with it. */
  Toolkit toolkit(Platform platform, VersionRequest version, String asker) {
    boolean foreign = platform != machine.host().platform();
    Needs needs = needs(foreign && canCrossCompile(platform) ? platform : null);
    Toolkit found = toolkits.require(version, asker, needs);
    Toolkit toolkit = foreign ? cross(found, platform) : found;
    if (request.usesNvrtc() && toolkit.nvrtc(machine.host()).isEmpty()) {
      throw CudaException.of(
          "%s is nvrtc, but %s (%s) has no NVRTC, and nvcc never takes its place. %s.",
          Option.KERNEL_COMPILER, toolkit, toolkit.home(), Component.NVRTC.advice(toolkit, false));
    }
    for (Component part : needs.components()) {
      if (!part.isIn(toolkit)) {
        throw MissingParts.lacking(toolkit, Option.COMPONENTS, part.id(), platform.isWindows());
      }
    }
    for (String name : needs.libraries()) {
      // A file of that name may be the project's own, and kernels link nothing.
      boolean linked =
          CudaLibraries.isToolkit(name)
              && !Disk.exists(request.project().resolve(name))
              && (!request.sources().libraries().isEmpty()
                  || (auto && request.sources().hasLibraries()));
      if (linked && toolkit.linkable(name).isEmpty()) {
        throw MissingParts.lacking(toolkit, Option.LINKS, name, platform.isWindows());
      }
    }
    if (auto && !onlyNvrtc) {
      compiler(platform, toolkit, null);
    }
    return toolkit;
  }

  private Needs needs(@Nullable Platform crossFor) {
    Set<Component> components = new LinkedHashSet<>(variants.components());
    List<String> links = new ArrayList<>();
    if (onlyNvrtc) {
      // Kernels link nothing, and do not need NVRTC's own header.
      components.remove(Component.NVRTC);
    } else {
      List<Library> libraries = request.sources().libraries();
      links.addAll(request.sources().links());
      libraries.stream()
          .filter(library -> libraries.stream().anyMatch(other -> other.links(library)))
          .forEach(sibling -> links.remove(sibling.name()));
      List<Path> folders = includeFolders();
      links.removeIf(link -> !Needs.comesFromToolkit(link, folders));
    }
    return new Needs(components, links, request.usesNvrtc() ? machine.host() : null, crossFor);
  }

  /** The project's and the system's. */
  private List<Path> includeFolders() {
    Project project = request.project();
    List<Path> folders = new ArrayList<>(request.sources().includeFolders());
    for (Flags flags : request.sources().allFlags()) {
      for (List<String> options : List.of(flags.compilerOptions(), flags.nvccOptions())) {
        OptionWords words = new OptionWords(options, project.basedir());
        words.includeFolders().forEach(folder -> folders.add(project.resolve(folder)));
      }
    }
    Stream.of("include", "local/include", "include/x86_64-linux-gnu", "include/aarch64-linux-gnu")
        .forEach(name -> folders.add(machine.host().root().resolve("usr/" + name)));
    return folders;
  }

  Target.Common common(Platform platform, @Nullable Toolkit toolkit, int cudaMajor) {
    Map<String, HostCompiler> chosen = new ConcurrentHashMap<>();
    Function<@Nullable String, HostCompiler> compilers =
        own ->
            chosen.computeIfAbsent(
                Objects.toString(own, ""), key -> compiler(platform, toolkit, own));
    Variant variant = new Variant(request.sources().hasLibraries() ? platform : null, cudaMajor);
    return new Target.Common(request.project(), variant, platform, compilers, request.options());
  }

  /**
   * A library with its own compiler may be MinGW's half of a Windows project, which nvcc never
   * sees.
   */
  private HostCompiler compiler(
      Platform platform, @Nullable Toolkit toolkit, @Nullable String own) {
    HostCompilers.Need need =
        new HostCompilers.Need(
            platform,
            own != null && platform.isWindows() ? null : toolkit,
            own != null ? own : variants.hostCompiler(),
            platform.isWindows() || platform.isMac() ? null : request.policy().maxGlibc(),
            variants.search().usesConda(machine.host()));
    return new HostCompilers(machine).choose(need);
  }

  private boolean canCrossCompile(Platform platform) {
    return !platform.isWindows() && machine.host().platform().os().equals("linux");
  }

  private Toolkit cross(Toolkit toolkit, Platform platform) {
    if (!canCrossCompile(platform)) {
      throw CudaException.of(
          "%s asks for %s, but nvcc on %s cannot build for it. Build it on that system and"
              + " gather the jar with %s, or build the CPU variant here with %s=none.",
          Option.PLATFORMS,
          platform,
          machine.host().platform(),
          Spelling.ofCaller().goal("assemble"),
          Option.CUDA_VERSION.flag());
    }
    Optional<Toolkit> cross = toolkit.crossFor(platform);
    if (cross.isEmpty()) {
      String release = toolkit.packageSuffix();
      throw CudaException.of(
          "%s asks for %s, but %s (%s) has no CUDA runtime for it. Install NVIDIA's"
              + " cuda-cross-sbsa-%s (Debian: nvidia-cuda-dev:arm64) and g++-aarch64-linux-gnu,"
              + " have the runtime installed with %s, or build on that platform.",
          Option.PLATFORMS, platform, toolkit, toolkit.home(), release, Option.PROVISION.flag());
    }
    return cross.get();
  }
}
