package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.nvidia.Driver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Picks one natives jar by source digest, driver and GPU. Class path order plays no part. */
final class VariantChoice {
  final NativesManifest manifest;
  final String reason;

  private VariantChoice(NativesManifest manifest, String reason) {
    this.manifest = manifest;
    this.reason = reason;
  }

  /** The question: which variant of this file, on this machine. */
  static final class Request {
    final NativeModule module;
    final NativeFile.Kind kind;
    final String name;
    final @Nullable Platform platform;
    final @Nullable String forced;
    final @Nullable Driver driver;

    Request(
        NativeModule module,
        NativeFile.Kind kind,
        String name,
        @Nullable Platform host,
        @Nullable String forced,
        @Nullable Driver driver) {
      this.module = module;
      this.kind = kind;
      this.name = name;
      this.forced = forced;
      this.driver = driver;
      this.platform = module.hasLibraries() ? host : null;
    }
  }

  static VariantChoice make(Request request) throws IOException {
    List<String> rejected = new ArrayList<>();
    List<NativesManifest> usable = new ArrayList<>();
    for (NativesManifest manifest : request.module.manifests(request.platform)) {
      String problem = problem(request, manifest);
      if (problem == null) {
        usable.add(manifest);
      } else {
        rejected.add(manifest.classifier() + ": " + problem);
      }
    }
    if (usable.isEmpty()) {
      throw failure(request, rejected);
    }
    if (request.forced != null) {
      return new VariantChoice(usable.get(0), "cuda.variant asks for it");
    }
    NativesManifest last = usable.get(usable.size() - 1);
    if (request.driver == null) {
      return last.variant().isCpu()
          ? new VariantChoice(last, "no usable NVIDIA driver or GPU")
          : new VariantChoice(usable.get(0), "no usable NVIDIA driver or GPU, and no cpu variant");
    }
    NativesManifest best = usable.get(0);
    for (NativesManifest manifest : usable) {
      if (!manifest.variant().isCpu()
          && gpuProblems(request, request.driver, manifest).size()
              < gpuProblems(request, request.driver, best).size()) {
        best = manifest;
      }
    }
    String passedOver = rejected.isEmpty() ? "" : "; not " + String.join("; not ", rejected);
    return new VariantChoice(
        best,
        (best.variant().isCpu() ? "no CUDA variant runs on " : "the newest that runs on ")
            + request.driver
            + passedOver);
  }

  private static @Nullable String problem(Request request, NativesManifest manifest) {
    if (!manifest.sourceDigest().equals(request.module.sourceDigest())) {
      return "built from other native sources than the main jar; use the same version of both";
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
    List<String> problems = gpuProblems(request, driver, manifest);
    return tooOld != null || problems.isEmpty() || problems.size() < driver.gpus().size()
        ? tooOld
        : problems.get(0);
  }

  /** One problem for each GPU that cannot run it. */
  private static List<String> gpuProblems(
      Request request, Driver driver, NativesManifest manifest) {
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

  private static UnsatisfiedLinkError failure(Request request, List<String> rejected)
      throws IOException {
    int major = request.driver == null ? 12 : request.driver.cuda().major();
    for (Platform other : Platform.values()) {
      if (other != request.platform) {
        for (NativesManifest manifest : request.module.manifests(other)) {
          rejected.add(manifest.classifier() + ": for another platform");
          if (request.driver == null && !manifest.variant().isCpu()) {
            major = manifest.variant().cudaMajor();
          }
        }
      }
    }
    StringBuilder text =
        new StringBuilder(
            "Cannot load "
                + request.name
                + " on "
                + (request.platform == null ? Platform.hostName() : request.platform.toString()));
    text.append(" with ")
        .append(request.driver == null ? "no usable NVIDIA driver or GPU" : request.driver)
        .append(".\n");
    text.append(
        rejected.isEmpty()
            ? "No natives jar for it is on the class path.\n"
            : "On the class path:\n");
    for (String line : rejected) {
      text.append("  ").append(line).append('\n');
    }
    if (request.platform == null && request.module.hasLibraries()) {
      return new UnsatisfiedLinkError(
          text + "Native libraries exist only for " + Arrays.toString(Platform.values()) + ".");
    }
    if (request.forced != null) {
      major = Variant.parse(request.forced).cudaMajor();
    }
    Variant wanted = new Variant(request.platform, major);
    for (NativesManifest manifest : request.module.manifests(request.platform)) {
      // The obvious one is there already, and does not fit.
      if (manifest.variant().equals(wanted)
          && manifest.sourceDigest().equals(request.module.sourceDigest())) {
        text.append("Add a variant that fits, if the project publishes one");
        return new UnsatisfiedLinkError(
            request.platform == null
                ? text + "."
                : text
                    + ", such as:\n"
                    + request.module.dependency(new Variant(request.platform, Variant.CPU)));
      }
    }
    text.append("Add this dependency, or another variant that the project publishes:\n");
    return new UnsatisfiedLinkError(text + request.module.dependency(wanted));
  }
}
