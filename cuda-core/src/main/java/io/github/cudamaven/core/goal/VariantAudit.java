package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.audit.ArchitectureRule;
import io.github.cudamaven.core.audit.BinaryRules;
import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.audit.JniRule;
import io.github.cudamaven.core.audit.Label;
import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.audit.SymbolRule;
import io.github.cudamaven.core.audit.ToolkitSeal;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Applies the build rules to one variant. */
record VariantAudit(Machine machine, BuildRequest request, Target target) {
  void checkBeforeCompiling() {
    if (target instanceof Target.Cuda cuda) {
      Findings findings = new Findings(request.policy());
      new ToolkitSeal(cuda.toolkit).checkFolders(request.sources().includeFolders(), findings);
      findings.enforce(machine.log(), "The build would mix toolkits:");
    }
  }

  /** Reads the files, and marks the fatbins that NVIDIA's static libraries brought into them. */
  Map<BuiltFile, Binary> read(BuildOutput output) {
    Set<Long> nvidias = new HashSet<>();
    output.read().files().stream()
        .map(name -> target.project().basedir().resolve(name))
        .filter(
            file ->
                Disk.name(file).matches("(?!.*(cudart|culibos)).*\\.(a|lib)")
                    && CudaLibraries.isNvidias(Disk.name(file)))
        .map(Disk::real)
        .distinct()
        .forEach(archive -> nvidias.addAll(BinaryReader.fatbinIds(archive)));
    Map<BuiltFile, Binary> binaries = new LinkedHashMap<>();
    for (BuiltFile file : output.files()) {
      Binary binary = BinaryReader.read(file.path(), file.fileName());
      boolean linked =
          !binary.tables().isNvidias()
              && binary.code().all().stream().anyMatch(fatbin -> nvidias.contains(fatbin.id()));
      binaries.put(
          file, linked ? binary.withNvidia(fatbin -> nvidias.contains(fatbin.id())) : binary);
    }
    return binaries;
  }

  Findings check(Map<BuiltFile, Binary> binaries, BuildOutput output, NativeSources code) {
    Findings findings = new Findings(request.policy());
    Project project = target.project();
    BinaryRules rules = new BinaryRules("", List.copyOf(binaries.values()), findings);
    rules.checkLabel(Label.parse(target.variant().toString()));
    rules.check(target instanceof Target.Cuda cuda ? cuda.toolkit.version() : null, List.of());
    new JniRule("", rules.binaries(), findings).check(code.classes().methods());
    // What is never shipped may well test the CPU code alone, or be tuned for this machine.
    if (!project.test()) {
      rules.checkUsesCuda(Label.parse(target.variant().toString()));
      rules.checkCpuOption(target.isDebug() ? null : output.cpuOption());
    }
    BundledLibraries libraries = new BundledLibraries(target, output);
    binaries.forEach(
        (file, binary) -> {
          new ArchitectureRule("", binary, findings).check(file.expected());
          SymbolRule.check(binary, libraries::locate, findings);
        });
    List<Path> covered = new ArrayList<>(new NativeInputs(project, request.sources()).roots());
    covered.add(machine.cache());
    if (target instanceof Target.Cuda cuda) {
      new ToolkitSeal(cuda.toolkit)
          .check(
              new TreeSet<>(output.read().files()),
              project.basedir(),
              project.workFolder(),
              findings);
      covered.add(cuda.toolkit.home());
    }
    for (String name : project.test() ? Set.<String>of() : new TreeSet<>(output.read().files())) {
      Path file = project.basedir().resolve(name).normalize();
      if (project.folders().owns(file)
          && covered.stream().noneMatch(file::startsWith)
          && !name.matches(".*\\.(a|lib|o|map|so(\\.\\d+)*)")) {
        findings.warning(
            Rule.RELEASE_SOURCES,
            String.format(
                "%s is compiled in, but the source digest does not cover it, so a release would not"
                    + " notice a change. Add its folder to %s.",
                file, Option.INCLUDE_DIRECTORIES));
        break;
      }
    }
    return findings;
  }
}
