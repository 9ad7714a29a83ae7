package io.github.cudamaven.core.engine;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Preloading;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.FileHashes;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.Fingerprints;
import io.github.cudamaven.core.inputs.InstalledHashes;
import io.github.cudamaven.core.inputs.Stillness;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings the steps of one variant up to date. Closing it saves what was done, after a failure too.
 */
public final class Engine implements AutoCloseable {

  // How a shell, gcc, clang and nvcc report SIGKILL in a program that they started.
  private static final Pattern KILLED =
      Pattern.compile(
          "(?m)^Killed$|: Killed signal terminated program|unable to execute command: Killed|died"
              + " due to signal 9\\b");

  private record Pending(Step step, String cause, double cost) {}

  private final Machine machine;
  private final Path folder;
  private final Path stateFile;
  private final ObjectCache cache;
  private final Jobs jobs;
  private final BuildState earlier;
  private final InstalledHashes installed;
  private final FileHashes hashes;
  private final Fingerprints fingerprints;
  private final Diagnostics diagnostics;
  private final Map<String, BuildState.Done> done = new ConcurrentHashMap<>();
  private final Map<String, Step> considered = new LinkedHashMap<>();
  private final AtomicInteger finished = new AtomicInteger();
  private final Queue<CompletableFuture<Void>> storing = new ConcurrentLinkedQueue<>();
  private int total;

  /**
   * Steps run in {@code folder}, and their relative paths start there. They write beside {@code
   * stateFile}.
   */
  public Engine(Machine machine, Path folder, Path stateFile, ObjectCache cache, Jobs jobs) {
    this.machine = machine;
    this.folder = folder;
    this.stateFile = stateFile;
    this.cache = cache;
    this.jobs = jobs;
    earlier = BuildState.read(stateFile);
    // The folder's name is the variant's, and builds of one variant read much the same files.
    installed =
        new InstalledHashes(
            machine.cache().resolve("hashes").resolve(Disk.name(Disk.parent(stateFile))));
    hashes = new FileHashes(folder, earlier.files(), null, installed);
    fingerprints = new Fingerprints(folder, Disk.parent(stateFile), hashes);
    diagnostics = new Diagnostics(folder);
  }

  /**
   * Runs steps that do not depend on each other. {@code later} more will follow, which the progress
   * count includes.
   */
  public void run(List<Step> steps, int later) {
    List<Step> unseen =
        steps.stream().filter(step -> considered.putIfAbsent(step.id(), step) == null).toList();
    Map<String, Pending> outdated = new ConcurrentHashMap<>();
    Parallel.forEachIfMany(
        unseen,
        step -> {
          BuildState.Done before = earlier.find(step.id());
          String cause = cause(step, before);
          if (cause != null) {
            double cost = before == null ? estimate(step) : before.result().seconds();
            outdated.put(step.id(), new Pending(step, cause, cost));
          } else if (before != null) {
            done.put(step.id(), before);
          }
        });
    List<Pending> pending =
        unseen.stream()
            .map(step -> outdated.get(step.id()))
            .filter(Objects::nonNull)
            .collect(Collectors.toCollection(ArrayList::new));
    if (pending.isEmpty()) {
      return;
    }
    Preloading.start("binary", "audit", "jar");
    total = finished.get() + pending.size() + later;
    pending.sort(Comparator.comparingDouble(Pending::cost).reversed());
    int limit = jobs.limit();
    List<Boolean> restored = Parallel.map(pending, limit, this::restore);
    Set<Pending> unstarted =
        Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
    List<Pending> rest =
        IntStream.range(0, pending.size())
            .filter(i -> !restored.get(i))
            .mapToObj(pending::get)
            .toList();
    unstarted.addAll(rest);
    rest.forEach(work -> jobs.budget.announce(work.cost()));
    try {
      Parallel.map(
          rest,
          limit,
          work -> {
            int threads = jobs.budget.acquire(limit, work.cost(), work.step().maxThreads());
            unstarted.remove(work);
            try {
              execute(work, threads);
            } finally {
              jobs.budget.release(threads);
            }
            return work;
          });
    } finally {
      unstarted.forEach(work -> jobs.budget.announce(-work.cost()));
    }
  }

  /** What these finished steps read. */
  public FilesRead filesRead(Collection<Step> steps) {
    return FilesRead.of(
        steps.stream().map(step -> requireNonNull(done.get(step.id())).dependencies()).toList(),
        fingerprints);
  }

  /** Whether all that these finished steps read is known. */
  public boolean knowsInputsOf(Collection<Step> steps) {
    return steps.stream()
        .map(step -> requireNonNull(done.get(step.id())).result().fingerprint())
        .noneMatch(Fingerprints.UNKNOWN::equals);
  }

  /** Whether a finished step gives the same result with and without these include folders. */
  public boolean isUnaffectedBy(Step step, Set<String> folders) {
    return knowsInputsOf(List.of(step))
        && fingerprints.findsNothingIn(requireNonNull(done.get(step.id())).dependencies(), folders);
  }

  /** Every step that it was given. */
  public List<Step> steps() {
    return List.copyOf(considered.values());
  }

  public ObjectCache cache() {
    return cache;
  }

  public InstalledHashes installedHashes() {
    return installed;
  }

  public boolean didWork() {
    return total > 0;
  }

  public String hash(Path file) {
    return hashes.of(file.toString());
  }

  /** Why it must be built: empty the first time, null if it need not be. */
  private @Nullable String cause(Step step, BuildState.@Nullable Done before) {
    if (before == null) {
      return "";
    }
    if (!step.command().equals(before.result().command())) {
      return Stream.concat(step.settings().keySet().stream(), before.settings().keySet().stream())
              .filter(
                  name -> !Objects.equals(step.settings().get(name), before.settings().get(name)))
              // A setting that has come or gone is mostly the result of one that has changed.
              .min(
                  Comparator.comparing(
                      name ->
                          step.settings().containsKey(name) != before.settings().containsKey(name)))
              .orElse("the command line")
          + " changed";
    }
    if (!fingerprints.matches(before.dependencies(), before.result().fingerprint())) {
      boolean unknown = before.result().fingerprint().equals(Fingerprints.UNKNOWN);
      return before
          .dependencies()
          .all()
          .filter(hashes::changed)
          .findFirst()
          .map(file -> new File(file).getName() + " changed")
          .orElse(
              unknown ? "its inputs were not all known" : "the files on its search path changed");
    }
    if (!key(step).equals(before.result().key())) {
      return "an input changed";
    }
    return outputHashes(step).equals(before.result().outputs())
        ? null
        : "its output is missing or altered";
  }

  /** What is known before the step runs: the name of its cache entries. */
  private String key(Step step) {
    return Hashes.of(
        Stream.concat(Stream.of(step.command()), step.inputs().stream().map(hashes::of)).toList());
  }

  private double estimate(Step step) {
    return step.tool().seconds().applyAsDouble(folder.resolve(step.inputs().get(0)));
  }

  private boolean restore(Pending work) {
    Step step = work.step();
    Optional<ObjectCache.Entry> entry =
        cache.restore(
            key(step),
            outputs(step),
            each -> fingerprints.matches(each.dependencies(), each.fingerprint()),
            () -> {
              step.outputs().forEach(hashes::forget);
              return outputHashes(step);
            });
    entry.ifPresent(found -> finish(work, found, "from the cache"));
    return entry.isPresent();
  }

  private void execute(Pending work, int threads) {
    Step step = work.step();
    // A failed compile leaves the old output in place.
    for (Path output : outputs(step)) {
      Disk.delete(output);
      Disk.folder(Disk.parent(output));
    }
    machine.log().debug(Text.join(step.commandLine(threads)));
    long start = System.currentTimeMillis();
    ProcessResult outcome =
        machine
            .runner()
            .run(
                new Command(
                    step.commandLine(threads),
                    folder,
                    step.tool().environment(),
                    step.tool().output()));
    double seconds = (System.currentTimeMillis() - start) / 1000.0;
    step.outputs().forEach(hashes::forget);
    String messages = step.discovery().messages().apply(outcome);
    if (!outcome.succeeded() || outputHashes(step).contains(FileHashes.ABSENT)) {
      boolean killed = outcome.status() == 137 || KILLED.matcher(outcome.output()).find();
      throw new CudaException(
          step.label() + " failed:",
          new Diagnostics(folder).fresh(messages),
          killed
              ? "The compiler was killed, most likely for lack of memory. Lower "
                  + Option.JOBS
                  + "."
              : "");
    }
    Dependencies dependencies = step.discovery().read().apply(outcome);
    ObjectCache.Entry entry =
        new ObjectCache.Entry(
            fingerprints.ofFinished(
                dependencies, new Stillness(folder, Disk.parent(stateFile), start)),
            dependencies,
            outputHashes(step),
            messages,
            Math.max(0.01, seconds * threads));
    if (!entry.fingerprint().equals(Fingerprints.UNKNOWN)) {
      // The next step need not wait while a large output is compressed.
      String key = key(step);
      storing.add(CompletableFuture.runAsync(() -> cache.store(key, entry, outputs(step))));
    }
    finish(work, entry, String.format(Locale.ROOT, "%.1f s", seconds));
  }

  private void finish(Pending work, ObjectCache.Entry entry, String how) {
    Step step = work.step();

    BuildState.Result result =
        new BuildState.Result(
            step.command(), key(step), entry.fingerprint(), entry.outputs(), entry.seconds());
    done.put(
        step.id(), new BuildState.Done(result, entry.dependencies().interned(), step.settings()));
    String cause = work.cause().isEmpty() ? " " : " (" + work.cause() + ") ";
    machine
        .log()
        .info("[" + finished.incrementAndGet() + "/" + total + "] " + step.label() + cause + how);
    List<String> messages = diagnostics.fresh(entry.messages());
    if (!messages.isEmpty()) {
      machine.log().warn(String.join("\n", messages));
    }
  }

  private List<Path> outputs(Step step) {
    return step.outputs().stream().map(folder::resolve).toList();
  }

  private List<String> outputHashes(Step step) {
    return step.outputs().stream().map(hashes::of).toList();
  }

  @Override
  public void close() {
    if (finished.get() > 0 || hashes.learned()) {
      Json.remember(stateFile, BuildState.of(hashes.all(), done));
    }
    installed.save(machine.log());
    storing.forEach(CompletableFuture::join);
  }
}
