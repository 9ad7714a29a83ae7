package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Spelling;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The folders in the cache that hold provisioned tools. conda's packages have their path built in,
 * so a folder is filled in place, under a lock, and a marker says that it is whole.
 */
record Installations(Machine machine) {
  static final String LICENCE =
      "\nIts use is subject to NVIDIA's licence: https://docs.nvidia.com/cuda/eula/";
  private static final String COMPLETE = ".complete";
  // A JVM may hold a file's lock only once, so its threads queue here first.
  private static final Object JVM_LOCK = "io.github.cudamaven.Provisioner".intern();

  /** How messages name a toolkit of this version, or of any. */
  static String title(@Nullable Version version) {
    return "CUDA " + (version == null ? "" : version + " ") + "toolkit";
  }

  private Path root() {
    return machine.cache().resolve("provisioned");
  }

  /** The finished ones that are named kind-version, the newest first. */
  List<Candidate> candidates(String kind) {
    return Disk.children(root(), name -> name.startsWith(kind + "-")).stream()
        .filter(Installations::isWhole)
        .sorted(
            Comparator.comparing(home -> Disk.name(home).split("-")[1], Candidate.newestFirst()))
        .map(home -> new Candidate(Candidate.PROVISIONED, home, false))
        .toList();
  }

  private static boolean isWhole(Path folder) {
    return Disk.exists(folder.resolve(COMPLETE));
  }

  /** What a finished installation was asked to hold. */
  static List<String> contents(Path folder) {
    return Disk.read(folder.resolve(COMPLETE)).lines().toList();
  }

  void requireOnline(String what) {
    if (machine.offline()) {
      throw CudaException.of(
          "The %s is not in the cache, and the build is offline, so nothing is installed. Run once"
              + " without %s.",
          what, Spelling.Term.OFFLINE_FLAG);
    }
  }

  void announce(String what, Object source, Path folder, String details) {
    machine.log().info("Installing the " + what + " from " + source + " into " + folder + details);
  }

  /** Has {@code fill} create the folder, unless this or another build has finished it. */
  Path install(String name, List<String> contents, String what, Consumer<Path> fill) {
    Path folder = root().resolve(name + "-" + Hashes.of(contents).substring(0, 8));
    if (isWhole(folder)) {
      return folder;
    }
    Path lockFile = Disk.folder(root()).resolve(Disk.name(folder) + ".lock");
    synchronized (JVM_LOCK) {
      try (FileChannel lock =
          FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        if (lock.tryLock() == null) {
          machine.log().info("Waiting for another build that is installing the " + what);
          lock.lock();
        }
        if (!isWhole(folder)) {
          create(folder, contents, what, fill);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return folder;
  }

  private void create(Path folder, List<String> contents, String what, Consumer<Path> fill) {
    long start = System.nanoTime();
    Disk.delete(folder);
    try {
      fill.accept(folder);
    } catch (CudaException e) {
      Disk.delete(folder);
      throw e;
    }
    Disk.write(folder.resolve(COMPLETE), String.join("\n", contents));
    machine.log().info("Installed the " + what + " in " + seconds(start) + " s");
  }

  static long seconds(long start) {
    return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
  }
}
