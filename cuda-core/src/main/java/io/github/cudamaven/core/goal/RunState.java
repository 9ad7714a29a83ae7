package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.engine.CoreBudget;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.process.FolderLock;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** What the goals of one run of the build tool share, across modules and threads. */
public final class RunState {
  public final CoreBudget budget = new CoreBudget();
  private final Map<String, Set<Path>> built = new ConcurrentHashMap<>();

  private final Map<String, List<NativeSources>> executions = new ConcurrentHashMap<>();

  private final Map<String, Map<String, BuiltVariant>> variants = new ConcurrentHashMap<>();
  private final Set<String> incomplete = ConcurrentHashMap.newKeySet();
  private final Map<Path, FolderLock> locks = new ConcurrentHashMap<>();

  /** Takes a module's build folder for this run. Returns false if the run has it already. */
  public boolean lock(Machine machine, Project project) {
    Path folder = project.lockedFolder();
    return !locks.containsKey(folder)
        && locks.put(folder, FolderLock.acquire(machine, folder)) == null;
  }

  public void unlock(Project project) {
    Optional.ofNullable(locks.remove(project.lockedFolder())).ifPresent(FolderLock::close);
  }

  /** The variants that the build goal has made for a module, by name. */
  Map<String, BuiltVariant> variants(Project project) {
    return variants.computeIfAbsent(
        project.coordinates().toString(), key -> new ConcurrentSkipListMap<>());
  }

  /** Notes that the build goal has left a module's variants out, on purpose. */
  void markIncomplete(Project project) {
    incomplete.add(project.coordinates().toString());
  }

  boolean isIncomplete(Project project) {
    return incomplete.contains(project.coordinates().toString());
  }

  /** A module's native code as each execution of the build goal has configured it. */
  List<NativeSources> executions(Project project) {
    return executions.computeIfAbsent(project.coordinates().toString(), key -> new ArrayList<>());
  }

  /** The natives jars that the build goal has made for a module so far. */
  Set<Path> built(Project project) {
    return built.computeIfAbsent(project.coordinates().toString(), key -> new LinkedHashSet<>());
  }
}
