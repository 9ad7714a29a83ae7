package io.github.cudamaven.loader.nvidia;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The installed NVIDIA driver and its GPUs, learnt without loading native code. */
public final class Driver {
  private static final int TIMEOUT_SECONDS = 30;

  private final Version version;
  private final Version cuda;
  private final List<Integer> gpus;

  public Driver(Version version, List<Integer> gpus) {
    this(version, DriverTable.newestCuda(version.major()), gpus);
  }

  private Driver(Version version, Version cuda, List<Integer> gpus) {
    this.version = version;
    this.cuda = cuda;
    this.gpus = gpus;
  }

  /** Returns null if there is no driver, or no GPU that this process may use. */
  public static @Nullable Driver detect() {
    String visible = System.getenv("CUDA_VISIBLE_DEVICES");
    if (visible != null && (visible.trim().isEmpty() || visible.trim().startsWith("-"))) {
      return null;
    }
    String query = "--query-gpu=compute_cap,driver_version";
    // CUDA numbers GPUs fastest first, so only a UUID or the bus order means the same to
    // nvidia-smi.
    boolean named =
        visible != null
            && (visible.startsWith("GPU-")
                || "PCI_BUS_ID".equals(System.getenv("CUDA_DEVICE_ORDER")));
    Driver driver =
        named ? parse(nvidiaSmi(query, "--format=csv,noheader", "--id=" + visible)) : null;
    if (driver == null) {
      String answer = nvidiaSmi(query, "--format=csv,noheader");
      driver = parse(answer);
      if (driver == null) {
        // The kernel module is loaded in these cases too, and of no use.
        return answer.contains("Failed to initialize") || answer.contains("No devices")
            ? null
            : fromKernelModule();
      }
    }
    if (DriverTable.isBeyond(driver.version.major())) {
      // A driver newer than the table knows best what it supports.
      Version cuda =
          firstVersion(
              "CUDA[ A-Z]* Version\\s*:\\s*(\\d+\\.\\d+)", nvidiaSmi("-q", "-d", "COMPUTE"));
      return cuda == null ? driver : new Driver(driver.version, cuda, driver.gpus);
    }
    return driver;
  }

  /** Reads lines such as "9.0, 580.95.05". */
  public static @Nullable Driver parse(String answer) {
    Version version = null;
    List<Integer> gpus = new ArrayList<>();
    Matcher line =
        Pattern.compile("(?m)^\\s*(?:(\\d+)\\.(\\d)|\\[N/A]),\\s*(\\d+(?:\\.\\d+)+)")
            .matcher(answer);
    while (line.find()) {
      if (line.group(1) != null) {
        gpus.add(Integer.parseInt(line.group(1) + line.group(2)));
      }
      version = Version.parse(line.group(3));
    }
    return version == null ? null : new Driver(version, gpus);
  }

  private static @Nullable Driver fromKernelModule() {
    if (!new File("/dev/nvidiactl").exists()) {
      return null;
    }
    try {
      String text = new String(Files.readAllBytes(Paths.get("/proc/driver/nvidia/version")), UTF_8);
      Version version = firstVersion("\\s(\\d{3,}(?:\\.\\d+)+)\\s", text);
      return version == null ? null : new Driver(version, Collections.<Integer>emptyList());
    } catch (IOException notLoaded) {
      return null;
    }
  }

  private static @Nullable Version firstVersion(String regex, String text) {
    Matcher matcher = Pattern.compile(regex).matcher(text);
    return matcher.find() ? Version.parse(matcher.group(1)) : null;
  }

  /** Its output; empty if it cannot be run. */
  private static String nvidiaSmi(String... arguments) {
    List<String> command = new ArrayList<>(Arrays.asList(arguments));
    command.add(0, "nvidia-smi");
    try {
      // The answer is far smaller than a pipe's buffer, so waiting before reading cannot block.
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      try (InputStream output = process.getInputStream()) {
        if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
          return "";
        }
        return new String(Streams.readAll(output), UTF_8);
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException notInstalled) {
      return "";
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return "";
    }
  }

  public Version version() {
    return version;
  }

  /** The newest CUDA release whose PTX it compiles. */
  public Version cuda() {
    return cuda;
  }

  /** Compute capabilities, 90 for 9.0; empty if they are not known. */
  public List<Integer> gpus() {
    return Collections.unmodifiableList(gpus);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder("driver " + version + " (CUDA " + cuda + ")");
    for (int gpu : new TreeSet<>(gpus)) {
      text.append(", GPU sm_").append(gpu);
    }
    return text.toString();
  }
}
