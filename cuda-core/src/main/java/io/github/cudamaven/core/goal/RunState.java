package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.engine.CoreBudget;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.process.FolderLock;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** What the goals of one run of the build tool share, across modules and threads. */
public final class RunState {
  private record Execution(BuildGoal goal, Built built) {}

  public final CoreBudget budget;
  private final Map<String, List<Execution>> executions = new ConcurrentHashMap<>();
  private final Map<Path, FolderLock> locks = new ConcurrentHashMap<>();

  public RunState() {
    this(new CoreBudget());
  }

  public RunState(CoreBudget budget) {
    this.budget = budget;
  }

  /** Takes a module's build folder for this run. Returns false if the run has it already. */
  public boolean lock(Machine machine, Project project) {
    Path folder = project.lockedFolder();
    return !locks.containsKey(folder)
        && locks.put(folder, FolderLock.acquire(machine, folder)) == null;
  }

  public void unlock(Project project) {
    FolderLock lock = locks.remove(project.lockedFolder());
    if (lock != null) {
      lock.close();
    }
  }

  void add(Project project, BuildGoal goal, Built built) {
    of(project).add(new Execution(goal, built));
  }

  /** After a build that served only the native tests, and that attached nothing. */
  public void forgetExecutions(Project project) {
    of(project).clear();
  }

  private List<Execution> of(Project project) {
    return executions.computeIfAbsent(project.coordinates().toString(), key -> new ArrayList<>());
  }

  /** How often the build goal has run for a module. */
  public int countExecutions(Project project) {
    return of(project).size();
  }

  /** The natives jars that it has made so far. */
  public Map<Path, PackedJar> jars(Project project) {
    Map<Path, PackedJar> jars = new LinkedHashMap<>();
    for (Execution execution : of(project)) {
      execution.built().jars().forEach(each -> jars.put(each.jar(), each));
    }
    return jars;
  }

  Set<Path> built(Project project) {
    return jars(project).keySet();
  }

  /** Whether it has left variants out, on purpose. */
  boolean isIncomplete(Project project) {
    return of(project).stream().anyMatch(each -> each.built().incomplete());
  }

  /** A module's native code as each execution has configured it. */
  List<NativeSources> executions(Project project) {
    return of(project).stream().map(each -> each.goal().code()).toList();
  }

  /** The variants that it has made, in the order of their names. */
  Collection<BuiltVariant> variants(Project project) {
    Map<String, BuiltVariant> byName = new TreeMap<>();
    of(project).stream()
        .flatMap(each -> each.goal().variants(each.built()).stream())
        .forEach(variant -> byName.put(variant.target().variant().toString(), variant));
    return byName.values();
  }
}
