package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.nvidia.Driver;
import io.github.cudamaven.loader.nvidia.DriverSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Ranks natives jars by source digest, driver and GPU. Class path order plays no part. */
final class VariantChoice {
  /** The variants that fit, the best first. */
  final List<NativesManifest> ranked = new ArrayList<>();

  private final Request request;
  private final List<String> rejected = new ArrayList<>();
  private boolean hasCudaVariant;

  /** The question: which variant of this file, on this machine. */
  static final class Request {
    final NativeModule module;
    final NativeFile.Kind kind;
    final String name;
    final @Nullable Platform platform;
    final @Nullable String forced;
    final @Nullable DriverSearch machine;
    final @Nullable Driver driver;

    /** The machine is not examined if a variant is forced. */
    Request(
        NativeModule module,
        NativeFile.Kind kind,
        String name,
        @Nullable Platform host,
        @Nullable String forced,
        @Nullable DriverSearch machine) {
      this.module = module;
      this.kind = kind;
      this.name = name;
      this.forced = forced;
      this.machine = machine;
      this.driver = machine == null ? null : machine.driver();
      this.platform = module.hasLibraries() ? host : null;
    }
  }

  static VariantChoice make(Request request) throws IOException {
    return new VariantChoice(request);
  }

  private VariantChoice(Request request) throws IOException {
    this.request = request;
    Set<Variant> seen = new HashSet<>();
    // With no driver, the CPU variant is taken whatever else there is.
    boolean thorough =
        request.machine == null
            || request.driver != null
            || request.machine.isBroken()
            || request.kind == NativeFile.Kind.KERNEL;
    List<NativesManifest> manifests = request.module.manifests(request.platform, thorough);
    if (request.kind == NativeFile.Kind.KERNEL && request.platform != null) {
      // Beside libraries that were built elsewhere, kernels have a jar of their own.
      manifests.addAll(0, request.module.manifests(null));
    }
    for (NativesManifest manifest : manifests) {
      hasCudaVariant |= !manifest.variant().isCpu();
      String problem = problem(manifest);
      if (problem != null) {
        rejected.add(manifest.classifier() + ": " + problem);
      } else if (seen.add(manifest.variant())) {
        rank(manifest);
      }
    }
    rejected.addAll(request.module.damaged);
    if (ranked.isEmpty()) {
      throw failure();
    }
  }

  /** They come newest first, and the CPU last. One that fits more GPUs moves up. */
  private void rank(NativesManifest manifest) {
    Driver driver = request.driver;
    int place = ranked.size();
    if (driver == null && manifest.variant().isCpu()) {
      ranked.clear();
      place = 0;
    }
    while (place > 0
        && driver != null
        && !manifest.variant().isCpu()
        && gpuProblems(driver, manifest).size()
            < gpuProblems(driver, ranked.get(place - 1)).size()) {
      place--;
    }
    ranked.add(place, manifest);
  }

  /** Whether the CPU variant would leave a GPU idle that the application has a CUDA variant for. */
  boolean forgoesGpu() {
    return request.machine != null
        && (request.driver != null || request.machine.isBroken())
        && (hasCudaVariant || !request.module.damaged.isEmpty());
  }

  /** Why a variant was taken, after those before it failed to load. */
  String reason(NativesManifest taken, List<String> failures) {
    if (request.forced != null) {
      return "cuda.variant asks for it";
    }
    boolean cpu = taken.variant().isCpu();
    StringBuilder text = new StringBuilder();
    if (request.driver == null) {
      text.append(request.machine).append(cpu ? "" : ", and no cpu variant");
    } else if (taken != ranked.get(0) && failures.isEmpty()) {
      text.append("the module's other libraries come from this variant");
    } else {
      text.append(cpu ? "no CUDA variant runs on " : "the newest that runs on ")
          .append(request.driver);
    }
    for (String failure : failures) {
      text.append("; not ")
          .append(failure.replaceAll(">\\s+<", "><").replaceAll("\\s*\n\\s*", " "));
    }
    return text + passedOver("; not ");
  }

  /** The variants that do not fit, each after a separator. */
  String passedOver(String separator) {
    return rejected.isEmpty() ? "" : separator + String.join(separator, rejected);
  }

  private @Nullable String problem(NativesManifest manifest) {
    if (!request.module.accepts(manifest)) {
      return "built from different sources than the main jar; use the same version of both";
    }
    if (manifest.find(request.kind, request.name).isEmpty()) {
      return "it does not hold " + request.name;
    }
    if (request.forced != null) {
      return manifest.variant().flavor().equals(request.forced)
          ? null
          : "cuda.variant asks for " + request.forced;
    }
    Version cuda = manifest.cudaVersion();
    Driver driver = request.driver;
    if (cuda == null || driver == null) {
      return null;
    }
    int oldest = 0;
    for (NativeFile file : manifest.find(request.kind, request.name)) {
      for (NativeFile loaded : manifest.loadOrder(file)) {
        oldest = Math.max(oldest, loaded.oldestDriver());
      }
    }
    String tooOld = GpuSupport.driverProblem(driver, cuda, oldest);
    List<String> problems = gpuProblems(driver, manifest);
    return tooOld != null || problems.isEmpty() || problems.size() < driver.gpus().size()
        ? tooOld
        : problems.get(0);
  }

  /** One problem for each GPU that cannot run it. */
  private List<String> gpuProblems(Driver driver, NativesManifest manifest) {
    // Every library that gets loaded must fit; a kernel's files are alternatives.
    List<List<Architecture>> parts = new ArrayList<>();
    List<Architecture> alternatives = new ArrayList<>();
    for (NativeFile file : manifest.find(request.kind, request.name)) {
      alternatives.addAll(manifest.architecturesOf(file));
      for (NativeFile needed : manifest.loadOrder(file)) {
        if (!needed.equals(file)) {
          parts.add(manifest.architecturesOf(needed));
        }
      }
    }
    parts.add(alternatives);
    List<String> problems = new ArrayList<>();
    Version cuda = manifest.cudaVersion();
    for (int gpu : driver.gpus()) {
      for (List<Architecture> part : parts) {
        String problem = cuda == null ? null : GpuSupport.gpuProblem(driver, gpu, cuda, part);
        if (problem != null) {
          problems.add(problem);
          break;
        }
      }
    }
    return problems;
  }

  private Variant wanted(int likelyMajor) {
    if (request.forced != null) {
      return new Variant(request.platform, Variant.parse(request.forced).cudaMajor());
    }
    boolean cuda = request.platform == null || request.platform.hasCuda();
    return new Variant(request.platform, cuda ? likelyMajor : Variant.CPU);
  }

  private UnsatisfiedLinkError failure() throws IOException {
    int major = request.driver == null ? 12 : request.driver.cuda().major();
    for (Platform other : Platform.buildable()) {
      if (other != request.platform) {
        for (NativesManifest manifest : request.module.manifests(other)) {
          rejected.add(manifest.classifier() + ": for another platform");
          if (request.driver == null && !manifest.variant().isCpu()) {
            major = manifest.variant().cudaMajor();
          }
        }
      }
    }
    String host = request.platform == null ? Platform.hostName() : request.platform.toString();
    StringBuilder text = new StringBuilder("Cannot load " + request.name + " on " + host);
    text.append(request.machine == null ? "" : " with " + request.machine).append(".\n");
    text.append(
        rejected.isEmpty() ? "No natives jar for it is on the class path." : "On the class path:");
    return new UnsatisfiedLinkError(text + passedOver("\n  ") + "\n" + advice(major));
  }

  private String advice(int likelyMajor) throws IOException {
    NativeModule module = request.module;
    if (request.platform == null && module.hasLibraries()) {
      return "cuda-loader knows no native libraries for this system.";
    }
    if (!module.damaged.isEmpty()) {
      return "";
    }
    Variant wanted = wanted(likelyMajor);
    for (NativesManifest manifest : module.manifests(request.platform)) {
      // The obvious one is there already, and does not fit.
      if (manifest.variant().equals(wanted) && module.accepts(manifest)) {
        String cpu = module.dependency(new Variant(request.platform, Variant.CPU));
        return "Add a variant that fits, if the project publishes one"
            + (request.platform == null ? "." : ", such as:\n" + cpu);
      }
    }
    return "Add this dependency, or another variant that the project publishes:\n"
        + module.dependency(wanted);
  }
}
