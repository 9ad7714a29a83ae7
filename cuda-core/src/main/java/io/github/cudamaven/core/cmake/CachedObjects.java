package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.engine.ObjectCache;
import io.github.cudamaven.core.engine.Parallel;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.Fingerprints;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a CMake project's objects in the cache. Before a build, each missing object that the cache
 * has is put beside its place, and the {@link CompileLauncher} moves it there in place of
 * compiling. So Ninja and Make see an ordinary build.
 */
final class CachedObjects {
  /** The objects that a build was offered, and that have not been checked since. */
  private record Offered(List<String> objects) {}

  private record Taken(String key, Dependencies read, String fingerprint) {}

  private final HostToolchain toolchain;
  private final CheckoutCache cache;
  private final Path build;
  private final Path stateFile;
  private final Map<Path, Taken> taken = new HashMap<>();
  private final PathUse paths;

  CachedObjects(HostToolchain toolchain, CheckoutCache cache, Path build) {
    this.toolchain = toolchain;
    this.cache = cache;
    this.build = build;
    paths = new PathUse(cache.root(), build);
    stateFile = toolchain.target.workFolder().resolve("cmake-offered.state");
  }

  /** Removes what an interrupted build was offered. */
  void discardUnchecked() {
    for (String object :
        Json.recall(stateFile, Offered.class).map(Offered::objects).orElse(List.of())) {
      withdraw(Path.of(object));
      Disk.delete(Path.of(object));
    }
    Disk.delete(stateFile);
  }

  /**
   * Offers the missing objects of these targets, or with none of all. Returns those that are left
   * to compile.
   */
  Map<Path, CompileCommand> offer(List<String> targets, Fingerprints fingerprints, int jobs) {
    Map<Path, CompileCommand> missing = commands();
    missing.keySet().removeIf(object -> Files.exists(object) || !isOf(targets, object));
    if (missing.isEmpty()) {
      return missing;
    }
    Json.remember(stateFile, new Offered(missing.keySet().stream().map(Path::toString).toList()));
    Parallel.map(
            List.copyOf(missing.entrySet()),
            jobs,
            each ->
                Map.entry(
                    each.getKey(),
                    key(each.getValue()).flatMap(key -> offer(each.getKey(), key, fingerprints))))
        .forEach(each -> each.getValue().ifPresent(found -> taken.put(each.getKey(), found)));
    Json.remember(stateFile, new Offered(taken.keySet().stream().map(Path::toString).toList()));
    if (!taken.isEmpty()) {
      toolchain
          .machine
          .log()
          .info(taken.size() + " of " + missing.size() + " objects are in the cache");
    }
    missing.keySet().removeAll(taken.keySet());
    return missing;
  }

  static boolean isOf(List<String> targets, Path object) {
    String path = Disk.portable(object);
    return targets.isEmpty()
        || targets.stream().anyMatch(name -> path.contains("/CMakeFiles/" + name + ".dir/"));
  }

  private Optional<Taken> offer(Path object, String key, Fingerprints fingerprints) {
    Optional<ObjectCache.Entry> entry = cache.restore(key, beside(object, ".cached"), fingerprints);
    if (entry.isEmpty()) {
      withdraw(object);
      return Optional.empty();
    }
    Dependencies read = entry.get().dependencies().interned();
    Disk.write(
        beside(object, ".d"),
        Depfile.write(
            Disk.portable(build.relativize(object)),
            read.all().map(file -> Disk.portable(cache.root().resolve(file))).toList()));
    return Optional.of(new Taken(key, read, entry.get().fingerprint()));
  }

  /**
   * After a build, deletes the objects that it took and should not have: a custom command may have
   * rewritten a header, and CMake may have configured again. Returns whether there were any.
   */
  boolean discardWrong(Fingerprints fingerprints) {
    taken.keySet().removeIf(CachedObjects::withdraw);
    Map<Path, CompileCommand> commands = taken.isEmpty() ? Map.of() : commands();
    Set<Path> wrong = ConcurrentHashMap.newKeySet();
    Parallel.forEachIfMany(
        taken.entrySet(),
        each -> {
          Path object = each.getKey();
          Taken offer = each.getValue();
          if (!Optional.ofNullable(commands.get(object))
                  .flatMap(this::key)
                  .equals(Optional.of(offer.key()))
              || !fingerprints.matches(offer.read(), offer.fingerprint())) {
            wrong.add(object);
          }
        });
    wrong.forEach(Disk::delete);
    wrong.forEach(taken::remove);
    Disk.delete(stateFile);
    return !wrong.isEmpty();
  }

  /** The objects that were taken, and that {@link #discardWrong} has left. */
  List<CmakeOutputs.Made> checked() {
    return taken.entrySet().stream()
        .map(
            each ->
                new CmakeOutputs.Made(
                    each.getKey(), each.getValue().read(), each.getValue().fingerprint()))
        .toList();
  }

  /** Returns whether the offer was still there. */
  private static boolean withdraw(Path object) {
    return beside(object, ".cached").toFile().delete();
  }

  /** Stores what a build that succeeded has compiled. */
  void store(List<CmakeOutputs.Made> made, int jobs) {
    List<CmakeOutputs.Made> compiled =
        made.stream()
            .filter(
                each -> !taken.containsKey(each.file()) && Files.exists(beside(each.file(), ".d")))
            .toList();
    Map<Path, CompileCommand> commands = compiled.isEmpty() ? Map.of() : commands();
    suggestPrefixMap(
        compiled.stream()
            .filter(
                each ->
                    commands.get(each.file()) != null
                        && paths.throughFileNames(commands.get(each.file()), each.read()))
            .count());
    Parallel.map(
        compiled,
        jobs,
        each -> {
          CompileCommand command = commands.get(each.file());
          if (command != null && !wasOvertaken(each)) {
            key(command)
                .ifPresent(
                    key ->
                        cache.store(
                            key,
                            isShared(command, each.read()),
                            each.file(),
                            each.read(),
                            each.fingerprint()));
          }
          return each;
        });
  }

  /** It is not the default, as code may count on the length or the place that __FILE__ gives. */
  private void suggestPrefixMap(long unshared) {
    Target target = toolchain.target;
    if (unshared > 1 && target.options().buildType() == Target.BuildType.RELEASE) {
      String up = Disk.portable(target.project().basedir().relativize(cache.root()));
      toolchain
          .machine
          .log()
          .info(
              String.format(
                  "%d objects may use __FILE__, so other checkouts cannot reuse them. To share"
                      + " them, add -ffile-prefix-map=${project.basedir}%s=. to %s.",
                  unshared, up.isEmpty() ? "" : "/" + up, Option.COMPILER_OPTIONS));
    }
  }

  /** A custom command that lacks a dependency may rewrite a header after a source has read it. */
  private boolean wasOvertaken(CmakeOutputs.Made object) {
    long written = Stamp.of(object.file()).changedMillis();
    return object.read().project().stream()
        .anyMatch(name -> Stamp.of(cache.root().resolve(name)).changedMillis() > written);
  }

  private boolean isShared(CompileCommand command, Dependencies read) {
    return !paths.throughFileNames(command, read) && !paths.throughGeneratedFiles(command, read);
  }

  private Map<Path, CompileCommand> commands() {
    return CompileLauncher.serves(toolchain) ? CompileCommand.read(build) : new HashMap<>();
  }

  private Optional<String> key(CompileCommand command) {
    return command
        .key(cache.root())
        .map(key -> Hashes.of(List.of(key, toolchain.identity(false).toString())));
  }

  private static Path beside(Path object, String ending) {
    return object.resolveSibling(Disk.name(object) + ending);
  }
}
