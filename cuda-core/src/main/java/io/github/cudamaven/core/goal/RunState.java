package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.engine.CoreBudget;
import io.github.cudamaven.core.project.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What the goals of one run of the build tool share, across modules and threads. */
public final class RunState {
  public final CoreBudget budget = new CoreBudget();
  private final Map<String, List<Path>> attached = new ConcurrentHashMap<>();

  /** The natives jars that the build goal has attached to a module so far. */
  List<Path> attached(Project project) {
    return attached.computeIfAbsent(project.coordinates().toString(), key -> new ArrayList<>());
  }
}
