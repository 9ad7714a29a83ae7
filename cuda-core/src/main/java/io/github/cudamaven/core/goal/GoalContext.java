package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.jni.JavaClasses;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.DeclaredOptions;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.release.Repository;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * What a build tool hands to a goal.
 *
 * @param attachments the files that are attached to the module now
 */
public record GoalContext(
    Configuration configuration,
    Machine machine,
    Repository repository,
    RunState runState,
    Set<Path> attachments,
    DeclaredOptions declarations) {
  NativeSources readSources(BuildRequest request, JavaClasses classes) {
    return NativeSources.read(
        new NativeInputs(request.project(), request.sources()),
        request.options(),
        declarations,
        classes);
  }

  /**
   * The natives jars that the build goal has attached. A forked lifecycle attaches to a copy of the
   * module, which does not count.
   */
  List<Path> attachedNatives(Project project) {
    return runState.built(project).stream().filter(attachments::contains).toList();
  }

  /** Writes a report to the file that the user named for it, if they named one. */
  void writeReport(Object report) {
    String file = configuration.optional(Option.JSON);
    if (file != null) {
      Disk.write(machine.host().path(file), Json.pretty(report));
    }
  }
}
