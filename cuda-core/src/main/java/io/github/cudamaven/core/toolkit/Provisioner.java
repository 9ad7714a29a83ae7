package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.MavenSpelling;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Installs toolkits and other tools from conda-forge into the cache. */
public final class Provisioner {
  private static final String COMPLETE = ".complete";

  // A JVM may hold a file's lock only once, so its threads queue here first.
  private static final Object JVM_LOCK = "io.github.cudamaven.Provisioner".intern();

  private final Machine machine;

  public Provisioner(Machine machine) {
    this.machine = machine;
  }

  private static Path root(Machine machine) {
    return machine.cache().resolve("provisioned");
  }

  /** The finished installations whose names start like this. */
  List<Path> installed(String start) {
    return Disk.children(root(machine), name -> name.startsWith(start)).stream()
        .filter(folder -> Files.exists(folder.resolve(COMPLETE)))
        .toList();
  }

  /** What a finished installation was asked to hold. */
  static List<String> packages(Path prefix) {
    return Disk.read(prefix.resolve(COMPLETE)).lines().toList();
  }

  /**
   * A g++ for the target, no newer than a limit unless that is zero, with a sysroot no newer than a
   * glibc.
   */
  Path compiler(Platform target, int newestGcc, @Nullable Version glibc) {
    String subdir = target == Platform.LINUX_AARCH64 ? "linux-aarch64" : "linux-64";
    List<String> packages =
        new ArrayList<>(
            List.of("gxx_impl_" + subdir + (newestGcc == 0 ? "" : "<" + (newestGcc + 1))));
    if (glibc != null) {
      packages.add("sysroot_" + subdir + "<=" + glibc);
    }
    return install(
        "gxx", packages, "host compiler" + (glibc == null ? "" : " for glibc " + glibc), "");
  }

  /** A program of the conda-forge package with the same name. */
  public Path program(String name) {
    return install(name, List.of(name), name + " program", "")
        .resolve(machine.host().isWindows() ? "Library/bin" : "bin")
        .resolve(machine.host().executable(name));
  }

  /**
   * Packages have their folder's path built in, so they are installed in place, and a marker says
   * that they are whole.
   */
  Path install(String name, List<String> packages, String what, String licence) {
    Path prefix = root(machine).resolve(name + "-" + Hashes.of(packages).substring(0, 8));
    if (Files.exists(prefix.resolve(COMPLETE))) {
      return prefix;
    }
    if (machine.offline()) {
      throw CudaException.of(
          "The %s is not in the cache, and Maven is offline, so nothing is installed. Run once"
              + " without %s.",
          what, MavenSpelling.OFFLINE);
    }
    Path client = client(what);
    synchronized (JVM_LOCK) {
      try (FileChannel lock =
          FileChannel.open(
              Disk.folder(root(machine)).resolve(Disk.name(prefix) + ".lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE)) {
        if (lock.tryLock() == null) {
          machine.log().info("Waiting for another build that is installing the " + what);
          lock.lock();
        }
        if (!Files.exists(prefix.resolve(COMPLETE))) {
          String notice =
              String.format(
                  "Installing the %s from conda-forge into %s: %s",
                  what, prefix, Text.join(packages));
          machine.log().info((notice + "\n" + licence).strip());
          create(client, prefix, packages, what);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return prefix;
  }

  private Path client(String what) {
    Host host = machine.host();
    List<String> names = new ArrayList<>(List.of("micromamba", "mamba", "conda"));
    Stream.of("MAMBA_EXE", "CONDA_EXE").forEach(name -> host.variable(name).ifPresent(names::add));
    Optional<Path> client = names.stream().flatMap(name -> host.which(name).stream()).findFirst();
    if (client.isEmpty()) {
      throw CudaException.of(
          "Installing the %s needs micromamba, mamba or conda on PATH, and none is there. Install"
              + " micromamba, a single file (https://mamba.readthedocs.io), and run this command"
              + " again.",
          what);
    }
    return client.get();
  }

  private void create(Path client, Path prefix, List<String> packages, String what) {
    Disk.delete(prefix);
    List<String> command =
        new ArrayList<>(List.of(client.toString(), "create", "--yes", "--quiet"));
    command.addAll(
        List.of("--prefix", prefix.toString(), "--override-channels", "--channel", "conda-forge"));
    command.addAll(packages);
    long start = System.nanoTime();
    Timer progress = new Timer("cuda-provision", true);
    progress.schedule(
        new TimerTask() {
          @Override
          public void run() {
            machine.log().info("Still installing the " + what + " (" + seconds(start) + " s)");
          }
        },
        15_000,
        15_000);
    ProcessResult outcome;
    try {
      outcome =
          machine.runner().run(new Command(command, root(machine), machine.host().environment()));
    } finally {
      progress.cancel();
    }
    if (!outcome.succeeded()) {
      Disk.delete(prefix);
      throw new CudaException(
          Disk.name(client) + " could not install the " + what + " from conda-forge:",
          outcome.tail(15),
          "Check the version (conda-forge has CUDA 12.0 and later) and the network, or install it"
              + " yourself.");
    }
    Disk.write(prefix.resolve(COMPLETE), String.join("\n", packages));
    machine.log().info("Installed the " + what + " in " + seconds(start) + " s");
  }

  private static long seconds(long start) {
    return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
  }
}
