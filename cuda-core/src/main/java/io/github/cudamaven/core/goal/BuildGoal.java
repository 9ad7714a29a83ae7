package io.github.cudamaven.core.goal;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.compiler.MacSdk;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Jobs;
import io.github.cudamaven.core.engine.ObjectCache;
import io.github.cudamaven.core.engine.Parallel;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.Stillness;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.jar.VariantJar;
import io.github.cudamaven.core.jni.JavaClasses;
import io.github.cudamaven.core.jni.JniHeaders;
import io.github.cudamaven.core.kernelapi.KernelProbe;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.Architectures;
import io.github.cudamaven.core.toolkit.Component;
import io.github.cudamaven.core.toolkit.MissingParts;
import io.github.cudamaven.core.toolkit.SealedEnvironment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.zip.ZipFile;

/** Builds every variant of a module, and puts what the loader needs on the class path. */
public final class BuildGoal {
  private final GoalContext context;
  private final Machine machine;
  private final BuildRequest request;
  private final Project project;
  private final Jobs jobs;
  private final ObjectCache cache;

  public BuildGoal(GoalContext context, Project project) {
    this(context, BuildRequest.from(context.configuration(), project, context.machine().host()));
  }

  public BuildGoal(GoalContext context, BuildRequest request) {
    this.context = context;
    this.request = request;
    machine = context.machine();
    project = request.project();
    jobs = Jobs.from(context.configuration(), context.runState().budget);
    cache = context.objectCache();
  }

  /**
   * Returns the jars to attach, by classifier: all that no earlier execution attached or, by
   * throwing, none.
   */
  public Map<String, Path> buildMain() {
    warnOfUnusedTemplates();
    List<Path> attached = context.builtNatives(request);
    Map<Path, String> before = new LinkedHashMap<>();
    attached.forEach(jar -> before.put(jar, checksums(jar)));
    List<PackedJar> results = run(attached);
    before.forEach(
        (jar, hash) -> {
          if (!checksums(jar).equals(hash)) {
            throw CudaException.of(
                "Two executions of the build goal make different jars named %s. Give each"
                    + " another CUDA major or platform, and put several libraries in one %s.",
                Disk.name(jar), Option.LIBRARIES);
          }
        });

    results.forEach(result -> context.runState().built(project).add(result.jar()));
    Map<String, Path> jars = placement().publish(results);
    jars.values().removeAll(context.attachments());
    return jars;
  }

  /** They stand in the jar's directory, so a large library is not read. */
  private static String checksums(Path jar) {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().map(entry -> entry.getName() + entry.getCrc()).toList().toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Placement placement() {
    return new Placement(context, project, request.options().jarLayout());
  }

  private void warnOfUnusedTemplates() {
    Sources sources = request.sources();
    List<Option> unused =
        request
            .options()
            .naming()
            .notForKernels(sources.hasLibraries() || sources.prebuilt() != null);
    if (!unused.isEmpty()
        && !(sources.compiledKernels().isEmpty() && sources.sourceKernels().isEmpty())) {
      machine
          .log()
          .warn(
              String.format(
                  "%s appl%s to libraries only. A kernel's path is set by %s, and a jar of kernels"
                      + " alone has a classifier such as cuda13.",
                  unused.stream().map(Option::toString).collect(joining(" and ")),
                  unused.size() == 1 ? "ies" : "y",
                  Option.KERNEL_PATH_TEMPLATE));
    }
  }

  public void buildTests() {
    if (request.sources().isEmpty()) {
      machine.log().info("No test library in src/test/cuda, and no kernels in src/test/kernels");
    }
    // Run even so, to clear away what earlier sources left among the test classes.
    for (PackedJar result : run(List.of())) {
      machine.log().info("Built " + result.manifest().variant() + " for the tests");
    }
  }

  /** {@code attached} are the natives jars of earlier executions, which the tests need too. */
  public List<PackedJar> run(List<Path> attached) {
    Attempt attempt = attempt();
    // The jars would describe some files as they were before the edit, and others as after it.
    if (attempt.edited()) {
      machine.log().info("A source changed during the build, so it is brought up to date");
      attempt = attempt();
      if (attempt.edited()
          && !context
              .readSources(request, attempt.code().classes())
              .hashes()
              .equals(attempt.code().hashes())) {
        machine
            .log()
            .warn(
                "A source changed during the build again. Build once more before you release these"
                    + " jars.");
      }
    }
    attempt.shortfall().report(machine.log());
    placement().placeOnClassPath(attempt.code(), attached, attempt.jars());
    if (!project.test()) {
      if (attempt.shortfall().exists() || (attempt.jars().isEmpty() && attached.isEmpty())) {
        context.runState().markIncomplete(project);
      }
      context.runState().executions(project).add(attempt.code());
    }
    return attempt.jars();
  }

  /** {@code edited} says that one of the project's files changed meanwhile. */
  private record Attempt(
      NativeSources code, List<PackedJar> jars, Shortfall shortfall, boolean edited) {}

  private Attempt attempt() {
    Stillness still =
        new Stillness(project.basedir(), project.workFolder(), System.currentTimeMillis());
    JavaClasses classes = context.scanClasses(request);
    // This reads every source, and is not needed until a jar is packed.
    Supplier<NativeSources> code = Parallel.start(() -> context.readSources(request, classes));
    Shortfall shortfall = new Shortfall(request);
    List<Target> targets =
        new TargetPlanner(machine, request, context.repository(), shortfall).plan(code);
    shortfall.refuseToDeploy();
    List<PackedJar> jars = List.of();
    if (!targets.isEmpty()) {
      JniHeaders.write(classes, project.jniHeaders());
      announce(targets);
      try {
        jars =
            Parallel.map(targets, targets.size(), target -> build(target, targets, code, shortfall))
                .stream()
                .flatMap(Optional::stream)
                .toList();
      } finally {
        cache.trim();
      }
    }
    List<Path> sources = jars.stream().flatMap(jar -> jar.sources().stream()).distinct().toList();
    boolean edited = !sources.stream().allMatch(still::heldStill);
    // A new header may take the place of one that was read.
    if (!edited && !sources.stream().map(Disk::parent).distinct().allMatch(still::heldStill)) {
      edited = !code.get().inputs().files().keySet().equals(code.get().hashes().keySet());
    }
    return new Attempt(code.get(), jars, shortfall, edited);
  }

  private void announce(List<Target> targets) {
    for (Target target : targets) {
      String where = ", for " + target.platform();
      if (target instanceof Target.Cuda cuda) {
        String tools =
            cuda.toolkit
                + ", "
                + (target.hasCompiler() ? target.compiler() + ", " : "")
                + (request.usesNvrtc() ? "NVRTC for the kernels, " : "")
                + Architectures.describe(cuda.architectures);
        machine.log().info(target.platform() == machine.host().platform() ? tools : tools + where);
      } else if (target instanceof Target.Prebuilt prebuilt) {
        machine
            .log()
            .info(
                "Prebuilt for "
                    + target.variant()
                    + ": "
                    + Text.some(prebuilt.files.stream().map(BuiltFile::fileName).toList()));
      } else {
        machine.log().info("CPU variant, " + target.compiler() + where);
      }
    }
    List<String> dropped = SealedEnvironment.dropped(machine.host());
    if (!dropped.isEmpty()) {
      machine
          .log()
          .info("Not passed to the compilers, so that toolkits cannot mix: " + Text.join(dropped));
    }
  }

  /** Empty if the variant is left out. */
  private Optional<PackedJar> build(
      Target target, List<Target> all, Supplier<NativeSources> code, Shortfall shortfall) {
    try {
      return Optional.of(build(target, all, code));
    } catch (CudaException e) {
      if (shortfall.isAllowed() && lacksMacSdk(target, e.getMessage())) {
        shortfall.leaveOut("The CPU variant for " + target.platform(), MacSdk.ADVICE);
        return Optional.empty();
      }
      if (shortfall.excuses(target, e)) {
        machine.log().debug(e.getMessage());
        shortfall.leaveOut(
            "The CPU variant for " + target.platform(),
            "The native code does not build without CUDA; "
                + Option.CUDA_VERSION.flag("none")
                + " shows why.");
        return Optional.empty();
      }
      String advice = advice(target, e.getMessage());
      throw advice.isEmpty() ? e : new CudaException(e.getMessage() + "\n" + advice, e);
    }
  }

  private String advice(Target target, String failure) {
    if (failure.matches(
        "(?s)[^\\n]*\\.(cpp|cc|cxx|c) failed:.*error[^\\n]*__(global|device)__.*")) {
      return "Only nvcc can compile a kernel. Move it to a .cu file, or set "
          + Option.CPP_AS_CUDA
          + ".";
    }
    if (target instanceof Target.Cpu
        && failure.contains(Rule.UNRESOLVED_SYMBOL + ":")
        && request.sources().libraries().stream()
            .anyMatch(each -> each.compiledFiles(true).size() > each.compiledFiles(false).size())) {
      return "The CPU variant leaves out .cu files. If the function is in one, write a CPU version"
          + " of it inside #ifndef HAVE_CUDA.";
    }
    if (target instanceof Target.Cuda cuda) {
      // NVRTC alone is no toolkit that parts could be added to, and its steps give their own
      // advice.
      return Component.CUDART.isIn(cuda.toolkit) ? MissingParts.advice(failure, cuda.toolkit) : "";
    }
    if (MissingParts.lacksCudaHeader(failure)) {
      return "The CPU variant is built with no toolkit. Put CUDA's headers and calls inside #ifdef"
          + " HAVE_CUDA, or in .cu files.";
    }
    return lacksMacSdk(target, failure) ? MacSdk.ADVICE : "";
  }

  private boolean lacksMacSdk(Target target, String failure) {
    return target instanceof Target.Cpu && MacSdk.explains(machine.host(), target, failure);
  }

  /** Compiles, audits and packs one variant. */
  private PackedJar build(Target target, List<Target> all, Supplier<NativeSources> code) {
    Machine own =
        machine.withLog(machine.log().prefixed(all.size() == 1 ? "" : target.variant() + " "));

    boolean first = target.variant().equals(all.get(0).variant());
    try (Engine engine = new Engine(own, project.ledger(own, target.workFolder()), cache, jobs)) {
      if (target instanceof Target.Cuda cuda) {
        engine.ledger().watch(cuda.toolkit.includeFolders());
      }
      try {
        VariantAudit audit = new VariantAudit(own, request, target);
        audit.checkBeforeCompiling();
        BuildOutput output = new VariantCompiler(own, target, engine).compile(request, code, jobs);
        if (!project.test()) {
          // The list of files that were read is large, and a run may have many modules.
          BuildOutput kept =
              new BuildOutput(
                  output.files(),
                  FilesRead.NOTHING,
                  output.libraryFolders(),
                  null,
                  output.objects(),
                  List.of());
          context
              .runState()
              .variants(project)
              .put(
                  target.variant().toString(),
                  new BuiltVariant(target, request.sources(), kept, first));
        }
        List<KernelProbe> probes =
            new KernelProbes(context, request).forClasses(own, target, code.get().classes());
        return new VariantPacker(audit, code.get(), engine.ledger(), probes).pack(output);
      } finally {
        if (first && !project.test()) {
          CompileCommands.write(target, engine);
        }
      }
    } catch (RuntimeException e) {
      // A jar from an earlier build must not be mistaken for this one's.
      Disk.delete(new VariantJar(target).path());
      Disk.delete(project.jar(target.classifier()));
      throw e;
    }
  }
}
