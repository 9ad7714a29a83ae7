package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.engine.CoreBudget;
import io.github.cudamaven.core.engine.ObjectCache;
import io.github.cudamaven.core.engine.Parallel;
import io.github.cudamaven.core.jar.MainEntries;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.jni.JavaClasses;
import io.github.cudamaven.core.jni.JniHeaders;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.release.Repository;
import io.github.cudamaven.core.toolkit.Architectures;
import io.github.cudamaven.core.toolkit.SealedEnvironment;
import io.github.cudamaven.loader.format.Platform;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Builds every variant of a module, and puts what the loader needs on the class path. */
public final class ModuleBuild {
  private final Machine machine;
  private final BuildRequest request;
  private final Project project;
  private int jobs;

  public ModuleBuild(Machine machine, BuildRequest request) {
    this.machine = machine;
    this.request = request;
    this.project = request.project();
    this.jobs = request.jobs();
  }

  /** Returns the jars to attach: all of them, or by throwing, none. */
  public List<PackedJar> run(Repository repository) {
    JavaClasses javaClasses = JavaClasses.scan(project.classes());
    // The digest reads every source, and is not needed until a jar is packed.
    Supplier<NativeSources> code =
        Parallel.start(() -> NativeSources.read(project, request.sources(), javaClasses));
    List<Target> targets =
        new TargetPlanner(machine, request).plan(repository, () -> code.get().digest());
    List<PackedJar> results = targets.isEmpty() ? List.of() : build(code, javaClasses, targets);

    GeneratedFiles classes =
        new GeneratedFiles(project.classes(), project.workFolder().resolve("classes.state"));
    MainEntries.of(
            code.get(),
            request.options().naming(),
            results.stream().map(PackedJar::manifest).toList(),
            machine.log())
        .forEach(classes::put);
    classes.finish();
    // In test-classes, every test runner and IDE finds them with no configuration.
    GeneratedFiles natives =
        new GeneratedFiles(project.testClasses(), project.workFolder().resolve("natives.state"));
    Stream.concat(
            request.attached().stream(),
            results.stream().filter(this::runsHere).map(PackedJar::jar))
        .distinct()
        .forEach(jar -> natives.unpack(jar, machine.log()));
    natives.finish();
    return results;
  }

  private boolean runsHere(PackedJar result) {
    Platform platform = result.manifest().variant().platform();
    return platform == null || platform == machine.host().platform();
  }

  private List<PackedJar> build(
      Supplier<NativeSources> code, JavaClasses javaClasses, List<Target> targets) {
    JniHeaders.write(javaClasses, project.jniHeaders());
    for (Target target : targets) {
      machine
          .log()
          .info(
              target.toolkit() == null
                  ? "No CUDA, " + target.compiler() + ", for " + target.platform()
                  : target.toolkit()
                      + ", "
                      + target.compiler()
                      + ", "
                      + Architectures.describe(target.architectures())
                      + (target.platform() == machine.host().platform()
                          ? ""
                          : ", for " + target.platform()));
    }
    List<String> dropped = SealedEnvironment.dropped(machine.host());
    if (!dropped.isEmpty()) {
      machine
          .log()
          .info("Not passed to the compilers, so that toolkits cannot mix: " + Text.join(dropped));
    }
    ObjectCache cache = new ObjectCache(machine.cache(), request.cacheSize(), machine.log());
    try {
      return Parallel.map(
          targets,
          targets.size(),
          target -> {
            Machine own =
                targets.size() == 1
                    ? machine
                    : machine.withLog(machine.log().prefixed(target.variant() + " "));
            return new VariantBuild(own, request, code, target)
                .run(
                    cache,
                    this::jobs,
                    target.variant().equals(targets.get(0).variant()) && !project.test());
          });
    } finally {
      cache.trim();
    }
  }

  /** Worked out only if there is something to compile. */
  private synchronized int jobs() {
    if (jobs <= 0) {
      jobs = CoreBudget.defaultLimit();
    }
    return jobs;
  }
}
