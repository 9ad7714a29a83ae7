package io.github.cudamaven.core.goal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.audit.BinaryRules;
import io.github.cudamaven.core.audit.Finding;
import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.audit.Label;
import io.github.cudamaven.core.audit.Policy;
import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.audit.SymbolRule;
import io.github.cudamaven.core.audit.ToolkitSeal;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.cmake.CmakeBuild;
import io.github.cudamaven.core.direct.DirectBuild;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.ObjectCache;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.core.jar.NativesWriter;
import io.github.cudamaven.core.kernel.KernelBuild;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.Toolkit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Compiles, audits and packs one variant. */
record VariantBuild(
    Machine machine, BuildRequest request, Supplier<NativeSources> code, Target target) {
  /** What the last audit passed, so that an unchanged build reads no binary and writes no jar. */
  private record Packed(
      String key, String jarStamp, String manifest, String summary, List<String> warnings) {}

  PackedJar run(ObjectCache cache, Supplier<Integer> jobs, boolean describesForIde) {
    Path jar = target.project().jar(target.options().naming().classifier(target.variant()));
    try (Engine engine =
        new Engine(
            machine,
            target.project().basedir(),
            target.workFolder().resolve("steps.state"),
            cache,
            jobs)) {
      try {
        return pack(jar, compile(engine, jobs), engine);
      } finally {
        if (describesForIde) {
          CompileCommands.write(target, engine);
        }
      }
    } catch (RuntimeException e) {
      // A jar from an earlier build must not be mistaken for this one's.
      Disk.delete(jar);
      throw e;
    }
  }

  private BuildOutput compile(Engine engine, Supplier<Integer> jobs) {
    Sources sources = request.sources();
    if (target.toolkit() != null) {
      Findings findings = new Findings(request.policy());
      new ToolkitSeal(target.toolkit())
          .checkFolders(
              Stream.concat(
                      Stream.of(sources.settings()),
                      sources.libraries().stream().map(Library::settings))
                  .flatMap(each -> each.includeFolders().stream())
                  .toList(),
              findings);
      findings.enforce(machine.log(), "The build would mix toolkits:");
    }
    KernelBuild kernels = KernelBuild.plan(machine, target, sources);
    BuildOutput built =
        new DirectBuild(machine, target, engine).build(sources.libraries(), kernels.steps());
    if (sources.cmake() != null) {
      // CMake may write among the sources, so their digest must be finished first.
      machine.log().debug("Source digest " + code.get().digest());
      built =
          built.plus(
              new CmakeBuild(machine, target, sources.cmake())
                  .build(sources.settings(), engine, jobs.get()));
    }
    return built.plus(new BuildOutput(kernels.files(), Set.of(), List.of()));
  }

  private PackedJar pack(Path jar, BuildOutput built, Engine engine) {
    List<BuiltFile> files = new BundledLibraries(target, built).withBundled(request.bundled());
    String key = key(files, built, engine);
    Path stateFile = target.workFolder().resolve("jar.state");
    Packed packed =
        Json.recall(stateFile, Packed.class)
            .filter(
                known -> known.key().equals(key) && known.jarStamp().equals(Stamp.of(jar).text()))
            .orElse(null);
    if (packed != null) {
      packed.warnings().forEach(machine.log()::warn);
    } else {
      long start = System.nanoTime();
      Map<BuiltFile, Binary> binaries = new LinkedHashMap<>();
      files.forEach(file -> binaries.put(file, BinaryReader.read(file.path(), file.fileName())));
      Findings findings =
          audit(binaries, new BuildOutput(files, built.filesRead(), built.libraryFolders()));
      machine
          .log()
          .debug(
              "The audit took " + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) + " ms");
      findings.enforce(machine.log(), Disk.name(jar) + " is not attached:");
      byte[] manifest =
          NativesWriter.write(
              jar, target, code.get().digest(), request.policy().provided(), binaries);
      packed =
          new Packed(
              key,
              Stamp.of(jar).text(),
              new String(manifest, UTF_8),
              summary(jar, binaries.values()),
              findings.list().stream().map(Finding::message).toList());
      Json.remember(stateFile, packed);
    }
    return new PackedJar(
        jar, NativesJar.parse(packed.manifest().getBytes(UTF_8)), packed.summary());
  }

  /**
   * All that the audit and the jar depend on. It is spelt out, as a record's toString is slow to
   * link in a cold JVM.
   */
  private String key(List<BuiltFile> files, BuildOutput built, Engine engine) {
    Policy policy = request.policy();
    Project project = target.project();
    List<Object> parts =
        new ArrayList<>(
            List.of(
                code.get().digest(),
                request.sources().roots(project),
                built.filesRead(),
                policy.allowed(),
                policy.provided(),
                String.valueOf(policy.maxGlibc()),
                project.jarFolder(),
                project.timestamp().getEpochSecond(),
                target.options().naming().classifier(target.variant()),
                target.isDebug(),
                target.toolkit() == null ? "" : target.toolkit().identity(),
                target.architecturesNamed(),
                target.architectures()));
    for (BuiltFile file : files) {
      parts.addAll(
          List.of(
              file.kind(),
              file.name(),
              file.fileName(),
              file.jarPath(),
              file.expected(),
              engine.hash(file.path())));
    }
    return Hashes.of(List.of(parts.toString()));
  }

  private Findings audit(Map<BuiltFile, Binary> binaries, BuildOutput built) {
    Findings findings = new Findings(request.policy());
    Project project = target.project();
    Toolkit toolkit = target.toolkit();
    BinaryRules rules = new BinaryRules("", List.copyOf(binaries.values()), findings);
    rules.checkLabel(Label.parse(target.variant().toString()));
    rules.check(toolkit == null ? null : toolkit.version(), List.of());
    rules.checkJni(code.get().classes().methods());
    binaries.forEach(
        (file, binary) -> {
          rules.checkArchitectures(binary, file.expected());
          SymbolRule.check(binary, new BundledLibraries(target, built)::locate, findings);
        });
    if (toolkit != null) {
      new ToolkitSeal(toolkit)
          .check(built.filesRead(), project.basedir(), project.workFolder(), findings);
    }
    List<Path> covered = request.sources().roots(project);
    built.filesRead().stream()
        .filter(name -> !name.matches(".*\\.(a|lib|o|map|so(\\.\\d+)*)"))
        .map(name -> project.basedir().resolve(name).normalize())
        .filter(
            file ->
                !project.test()
                    && project.owns(file)
                    && covered.stream().noneMatch(file::startsWith)
                    && (toolkit == null || !file.startsWith(toolkit.home()))
                    && !file.startsWith(machine.cache()))
        .findFirst()
        .ifPresent(
            file ->
                findings.warning(
                    Rule.RELEASE_SOURCES,
                    file
                        + " is compiled in, but the source digest does not cover it, so a release"
                        + " would not notice a change. Add its folder to <includeDirectories>."));
    return findings;
  }

  private static String summary(Path jar, Collection<Binary> binaries) {
    List<String> facts = new ArrayList<>(List.of(Text.size(Disk.size(jar))));
    binaries.stream()
        .map(Binary::oldestDriver)
        .filter(Objects::nonNull)
        .max(Comparator.naturalOrder())
        .ifPresent(driver -> facts.add("driver " + driver + " or later"));
    binaries.stream()
        .map(Binary::glibc)
        .filter(Objects::nonNull)
        .max(Comparator.naturalOrder())
        .ifPresent(glibc -> facts.add("glibc " + glibc));
    return Disk.name(jar) + " (" + String.join(", ", facts) + ")";
  }
}
