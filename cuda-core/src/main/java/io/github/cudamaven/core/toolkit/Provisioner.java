package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import io.github.cudamaven.loader.nvidia.Driver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Installs toolkits and other tools from conda-forge into the cache. */
public final class Provisioner {
  private static final String COMPLETE = ".complete";
  private static final List<String> BASE =
      List.of("cuda-nvcc", "cuda-cudart-dev", "cuda-cudart-static", "cuda-profiler-api");
  private static final Map<String, String> PACKAGES =
      Map.ofEntries(
          Map.entry("cublas", "libcublas"),
          Map.entry("cufft", "libcufft"),
          Map.entry("cufile", "libcufile"),
          Map.entry("curand", "libcurand"),
          Map.entry("cusolver", "libcusolver"),
          Map.entry("cusparse", "libcusparse"),
          Map.entry("npp", "libnpp"),
          Map.entry("nvjpeg", "libnvjpeg"),
          Map.entry("nvjitlink", "libnvjitlink"),
          Map.entry("nvfatbin", "libnvfatbin"),
          Map.entry("nvrtc", "cuda-nvrtc"),
          Map.entry("cupti", "cuda-cupti"),
          Map.entry("nvidia-ml", "cuda-nvml"));
  // A JVM may hold a file's lock only once, so its threads queue here first.
  private static final Object JVM_LOCK = "io.github.cudamaven.Provisioner".intern();

  private final Machine machine;

  public Provisioner(Machine machine) {
    this.machine = machine;
  }

  private static Path root(Machine machine) {
    return machine.cache().resolve("provisioned");
  }

  /** Finished toolkits, newest first. */
  static List<Path> toolkits(Machine machine) {
    return Disk.children(root(machine)).stream()
        .filter(
            folder ->
                Disk.name(folder).startsWith("cuda-") && Files.exists(folder.resolve(COMPLETE)))
        .sorted(
            Comparator.comparing(
                folder -> Disk.name(folder).split("-")[1], Candidate.newestFirst()))
        .toList();
  }

  /**
   * A toolkit with the packages behind these links. With no version, the newest that the driver
   * runs.
   */
  Path toolkit(@Nullable Version version, Collection<String> links) {
    Set<String> packages = new TreeSet<>(BASE);
    if (!machine.host().isWindows()) {
      packages.add("cuda-driver-dev");
    }
    for (String link : links) {
      String stem = CudaLibraries.stem(link);
      PACKAGES.forEach(
          (prefix, name) -> {
            if (stem.startsWith(prefix)) {
              packages.add(name + "-dev");
            }
            if (stem.startsWith(prefix) && stem.contains("_static")) {
              packages.add(name + "-static");
            }
          });
    }
    for (Path home : toolkits(machine)) {
      boolean rightVersion =
          version == null
              || Disk.children(home.resolve("conda-meta")).stream()
                  .anyMatch(
                      file ->
                          Disk.name(file)
                              .matches(
                                  "cuda-version-" + Pattern.quote(version.toString()) + "[.-].*"));
      if (rightVersion
          && Disk.read(home.resolve(COMPLETE)).lines().toList().containsAll(packages)) {
        return home;
      }
    }
    Driver driver = version == null ? Driver.detect() : null;
    packages.add(
        version != null
            ? "cuda-version=" + version
            : driver != null ? "cuda-version<=" + driver.cuda() : "cuda-version");
    return install(
        "cuda-" + (version == null ? "newest" : version),
        List.copyOf(packages),
        "CUDA " + (version == null ? "" : version + " ") + "toolkit",
        "Its use is subject to NVIDIA's licence: https://docs.nvidia.com/cuda/eula/");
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
  private Path install(String name, List<String> packages, String what, String licence) {
    Path prefix = root(machine).resolve(name + "-" + Hashes.of(packages).substring(0, 8));
    if (Files.exists(prefix.resolve(COMPLETE))) {
      return prefix;
    }
    if (machine.offline()) {
      throw new CudaException(
          "The "
              + what
              + " is not in the cache, and Maven is offline, so nothing is installed. Run once"
              + " without --offline.");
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
          machine
              .log()
              .info(
                  ("Installing the "
                          + what
                          + " from conda-forge into "
                          + prefix
                          + ": "
                          + Text.join(packages)
                          + "\n"
                          + licence)
                      .strip());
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
    return Stream.concat(
            Stream.of("micromamba", "mamba", "conda"),
            Stream.of("MAMBA_EXE", "CONDA_EXE").flatMap(name -> host.variable(name).stream()))
        .flatMap(name -> host.which(name).stream())
        .findFirst()
        .orElseThrow(
            () ->
                new CudaException(
                    "Installing the "
                        + what
                        + " needs micromamba, mamba or conda on PATH, and none is there. Install"
                        + " micromamba, a single file (https://mamba.readthedocs.io), and run this"
                        + " command again."));
  }

  private void create(Path client, Path prefix, List<String> packages, String what) {
    Disk.delete(prefix);
    List<String> command =
        new ArrayList<>(
            List.of(
                client.toString(),
                "create",
                "--yes",
                "--quiet",
                "--prefix",
                prefix.toString(),
                "--override-channels",
                "--channel",
                "conda-forge"));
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
