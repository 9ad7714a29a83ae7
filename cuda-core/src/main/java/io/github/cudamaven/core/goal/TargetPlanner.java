package io.github.cudamaven.core.goal;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.release.PublishedRelease;
import io.github.cudamaven.core.release.ReleaseMatch;
import io.github.cudamaven.core.release.Repository;
import io.github.cudamaven.core.toolkit.Architectures;
import io.github.cudamaven.core.toolkit.HostCompiler;
import io.github.cudamaven.core.toolkit.HostCompilers;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.core.toolkit.Toolkits;
import io.github.cudamaven.core.toolkit.VersionRequest;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Settles every variant's toolkit, compiler and architectures, so that a request that cannot be met
 * fails before anything is compiled.
 */
final class TargetPlanner {
  private static final String PLATFORMS = UserInput.parameter("platforms", "platforms");

  private record Wanted(VersionRequest request, String asker, List<String> architectures) {}

  private final Machine machine;
  private final BuildRequest request;
  private final Toolkits toolkits;

  TargetPlanner(Machine machine, BuildRequest request) {
    this.machine = machine;
    this.request = request;
    this.toolkits = new Toolkits(machine, request.search());
  }

  List<Target> plan(Repository repository, Supplier<String> digest) {
    boolean libraries = request.sources().hasLibraries();
    if (!libraries && request.sources().compiledKernels().isEmpty()) {
      return List.of();
    }
    List<Platform> platforms = platforms();
    if (platforms.isEmpty()) {
      return List.of();
    }
    if (request.toolkitOptional()
        && request.matchRelease() == null
        && request.versions().stream().allMatch(VersionRequest.ANY::equals)
        && toolkits.find(VersionRequest.ANY).isEmpty()) {
      machine
          .log()
          .info(
              "No CUDA toolkit is here, so this run only assembles natives that were built"
                  + " elsewhere");
      return List.of();
    }
    Map<String, Target> targets = new LinkedHashMap<>();
    for (Platform platform : libraries ? platforms : List.of(machine.host().platform())) {
      for (Wanted wanted : wanted(repository, platform, digest)) {
        Toolkit toolkit =
            wanted.request().cpuOnly()
                ? null
                : toolkits.require(wanted.request(), wanted.asker(), request.sources().links());
        if (libraries || toolkit != null) {
          add(targets, target(platform, toolkit, wanted.architectures()));
        }
      }
    }
    return List.copyOf(targets.values());
  }

  private void add(Map<String, Target> targets, Target target) {
    String classifier = request.options().naming().classifier(target.variant());
    Target other = targets.putIfAbsent(classifier, target);
    if (other != null
        && !(other.variant().equals(target.variant())
            && describe(other).equals(describe(target)))) {
      throw new CudaException(
          "Two builds would have the classifier "
              + classifier
              + ": "
              + describe(other)
              + ", and "
              + describe(target)
              + ". Give "
              + VersionRequest.PARAMETER
              + " one version for each CUDA major, and keep {platform} and {variant} in"
              + " <classifierTemplate>.");
    }
  }

  private static String describe(Target target) {
    return target.platform() + " with " + Objects.toString(target.toolkit(), "no CUDA");
  }

  private List<Platform> platforms() {
    if (request.platforms().stream().anyMatch(name -> name.equalsIgnoreCase("none"))) {
      return List.of();
    }
    List<Platform> platforms =
        request.platforms().stream()
            .map(
                name ->
                    Optional.ofNullable(Platform.find(name))
                        .orElseThrow(
                            () ->
                                UserInput.invalid(
                                    PLATFORMS,
                                    name,
                                    (name.matches("(?i).*(mac|osx|darwin|apple).*")
                                            ? "CUDA has not supported macOS since version 11. "
                                            : "")
                                        + "Choose from: "
                                        + Arrays.stream(Platform.values())
                                            .map(Platform::toString)
                                            .collect(joining(", "))
                                        + ", none.")))
            .distinct()
            .toList();
    Platform host = machine.host().platform();
    // Tests run here, so their natives are built for this machine alone.
    return platforms.isEmpty()
        ? List.of(host)
        : platforms.stream()
            .filter(platform -> !request.project().test() || platform == host)
            .toList();
  }

  private List<Wanted> wanted(Repository repository, Platform platform, Supplier<String> digest) {
    String version = request.matchRelease();
    List<VersionRequest> versions =
        request.versions().isEmpty() ? List.of(VersionRequest.ANY) : request.versions();
    if (version == null) {
      return versions.stream()
          .map(each -> new Wanted(each, VersionRequest.PARAMETER, request.architectures()))
          .toList();
    }
    PublishedRelease release =
        PublishedRelease.earlier(
            repository,
            request.project(),
            version,
            request.options().naming(),
            ReleaseMatch.PARAMETER);
    List<ReleaseMatch> matches =
        ReleaseMatch.of(
            release,
            platform,
            request.project().test() ? null : digest.get(),
            request.policy(),
            machine.log());
    List<Wanted> wanted = new ArrayList<>();
    for (VersionRequest each : versions) {
      List<ReleaseMatch> fitting =
          matches.stream().filter(match -> each.accepts(match.version())).toList();
      if (each.cpuOnly()) {
        wanted.add(new Wanted(each, VersionRequest.PARAMETER, List.of()));
      } else if (fitting.isEmpty()) {
        throw new CudaException(
            "release-mixed: "
                + VersionRequest.PARAMETER
                + " is "
                + each
                + ", but "
                + release.coordinates()
                + ", which "
                + ReleaseMatch.PARAMETER
                + " names, was built with "
                + (matches.isEmpty()
                    ? "no CUDA"
                    : "CUDA " + Text.join(matches.stream().map(ReleaseMatch::version).toList()))
                + ". Give one of its majors, or -Dcuda.version=any.");
      }
      fitting.forEach(
          match ->
              wanted.add(
                  new Wanted(
                      new VersionRequest(false, match.version()),
                      ReleaseMatch.PARAMETER + " " + version,
                      match.architectures().stream().map(Architecture::toString).toList())));
    }
    return wanted;
  }

  private Target target(
      Platform platform, @Nullable Toolkit found, List<String> typedArchitectures) {
    Toolkit toolkit =
        found == null || platform == machine.host().platform() ? found : cross(found, platform);
    Map<String, HostCompiler> compilers = new ConcurrentHashMap<>();
    Function<@Nullable String, HostCompiler> choose =
        own ->
            compilers.computeIfAbsent(
                Objects.toString(own, ""),
                key ->
                    new HostCompilers(machine)
                        .choose(
                            // A library with its own compiler may be MinGW's half of a Windows
                            // project, which nvcc never sees.
                            new HostCompilers.Need(
                                platform,
                                own != null && platform.isWindows() ? null : toolkit,
                                own != null ? own : request.hostCompiler(),
                                platform.isWindows() ? null : request.policy().maxGlibc(),
                                request.search().provision())));
    Variant variant =
        new Variant(
            request.sources().hasLibraries() ? platform : null,
            toolkit == null ? Variant.CPU : toolkit.version().major());
    List<Architecture> architectures =
        toolkit == null
            ? List.of()
            : Architectures.resolve(typedArchitectures, toolkit, Architectures::installedGpus);
    Target target =
        new Target(
            request.project(),
            variant,
            platform,
            toolkit,
            architectures,
            !typedArchitectures.isEmpty(),
            choose,
            request.options());
    target.compiler();
    return target;
  }

  private Toolkit cross(Toolkit toolkit, Platform platform) {
    if (platform.isWindows() || machine.host().isWindows()) {
      throw new CudaException(
          PLATFORMS
              + " asks for "
              + platform
              + ", but nvcc on "
              + machine.host().platform()
              + " cannot build for it. Build it on that system and gather the jar with"
              + " cuda:assemble, or build the CPU variant here with -Dcuda.version=none.");
    }
    return toolkit
        .crossFor(platform)
        .orElseThrow(
            () ->
                new CudaException(
                    PLATFORMS
                        + " asks for "
                        + platform
                        + ", but "
                        + toolkit
                        + " ("
                        + toolkit.home()
                        + ") has no CUDA runtime for it. Install NVIDIA's cuda-cross-sbsa-"
                        + toolkit.version().major()
                        + "-"
                        + toolkit.version().minor()
                        + " (Debian: nvidia-cuda-dev:arm64) and g++-aarch64-linux-gnu, or build on"
                        + " that platform."));
  }
}
