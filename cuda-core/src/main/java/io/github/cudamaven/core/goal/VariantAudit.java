package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.audit.BinaryRules;
import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.audit.Label;
import io.github.cudamaven.core.audit.Rule;
import io.github.cudamaven.core.audit.SymbolRule;
import io.github.cudamaven.core.audit.ToolkitSeal;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.ArrayList;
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

  Findings check(Map<BuiltFile, Binary> binaries, BuildOutput output, NativeSources code) {
    Findings findings = new Findings(request.policy());
    Project project = target.project();
    BinaryRules rules = new BinaryRules("", List.copyOf(binaries.values()), findings);
    rules.checkLabel(Label.parse(target.variant().toString()));
    rules.check(target instanceof Target.Cuda cuda ? cuda.toolkit.version() : null, List.of());
    rules.checkJni(code.classes().methods());
    BundledLibraries libraries = new BundledLibraries(target, output);
    binaries.forEach(
        (file, binary) -> {
          rules.checkArchitectures(binary, file.expected());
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
