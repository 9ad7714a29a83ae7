package io.github.cudamaven.loader.nvidia;

import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import io.github.cudamaven.loader.library.SystemSearch;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Learns the driver and its GPUs from nvidia-smi and from files, without loading native code. */
public final class DriverSearch {
  private static final int UNKNOWN_GPU = 0;

  private final File root;
  private final Map<String, String> environment;
  private final NvidiaSmi nvidiaSmi;
  private @Nullable Driver driver;
  private String problem = "";
  private boolean broken;

  private DriverSearch(File root, Map<String, String> environment) {
    this.root = root;
    this.environment = environment;
    this.nvidiaSmi = new NvidiaSmi(root, environment);
  }

  public static DriverSearch ofThisMachine() {
    return of(new File("/"), System.getenv());
  }

  /** Searches the machine whose files are under a folder. */
  public static DriverSearch of(File root, Map<String, String> environment) {
    DriverSearch search = new DriverSearch(root, environment);
    try {
      search.driver = search.find();
    } catch (IOException e) {
      search.fail(true, "the driver's files cannot be read: " + e);
    }
    return search;
  }

  /** Null if there is no driver that works, or no GPU that this process may use. */
  public @Nullable Driver driver() {
    return driver;
  }

  /** Whether a driver is installed and does not work. */
  public boolean isBroken() {
    return broken;
  }

  /** The driver and its GPUs, or why there are none. */
  @Override
  public String toString() {
    return driver != null
        ? driver.toString()
        : "no usable NVIDIA driver or GPU" + (problem.isEmpty() ? "" : " (" + problem + ")");
  }

  private @Nullable Driver fail(boolean installed, String why) {
    broken = installed;
    problem = why;
    return null;
  }

  private @Nullable Driver find() throws IOException {
    VisibleDevices visible = new VisibleDevices(environment);
    if (visible.hidesAll()) {
      return fail(false, visible.toString());
    }
    String answer = nvidiaSmi.query("compute_cap,driver_version");
    if (answer.contains("compute_cap")) {
      // Drivers before 510 do not know that field.
      answer = nvidiaSmi.query("driver_version");
    }
    List<Integer> gpus = new ArrayList<>();
    Version version = answer.isEmpty() ? null : parse(answer, gpus);
    Jetson jetson = Jetson.find(root);
    if (gpus.isEmpty() && jetson == null) {
      // The kernel module is loaded in these cases too, and of no use.
      if (answer.contains("Failed to initialize")
          || answer.contains("No devices")
          || answer.contains("has failed")) {
        return fail(
            answer.contains("mismatch"),
            "nvidia-smi says: " + answer.trim().replaceAll("\\s+", " "));
      }
      version = fromKernelModule();
      if (version == null && answer.equals(NvidiaSmi.NO_ANSWER)) {
        return fail(true, "nvidia-smi gave " + answer);
      }
    }
    if (jetson != null
        && !gpus.contains(jetson.gpu)
        && Collections.frequency(gpus, UNKNOWN_GPU) == gpus.size()) {
      gpus = Collections.singletonList(jetson.gpu);
    }
    List<Integer> usable = gpus.isEmpty() ? gpus : visible.select(gpus, nvidiaSmi);
    if (usable.isEmpty() && !gpus.isEmpty()) {
      return fail(false, visible.toString());
    }
    usable.removeAll(Collections.singleton(UNKNOWN_GPU));
    Driver found =
        jetson != null
            ? jetson.driver(version, usable)
            : version == null ? null : described(version, usable);
    return found == null ? null : withCompatibilityPackage(found, jetson != null);
  }

  /** Reads lines such as "9.0, 580.95.05", in which either may be N/A. */
  static @Nullable Version parse(String answer, List<Integer> gpus) {
    Version version = null;
    Matcher line =
        Pattern.compile(
                "(?m)^\\s*(?:(?:(\\d{1,2})\\.(\\d)|\\[?N/A]?),\\s*)?(?:(\\d{3,4}(?:\\.\\d{1,4})+)|\\[?N/A]?)\\s*$")
            .matcher(answer);
    while (line.find()) {
      gpus.add(
          line.group(1) == null ? UNKNOWN_GPU : Integer.parseInt(line.group(1) + line.group(2)));
      version = line.group(3) == null ? version : Version.parse(line.group(3));
    }
    return version;
  }

  private @Nullable Version fromKernelModule() throws IOException {
    File report = new File(root, "proc/driver/nvidia/version");
    return new File(root, "dev/nvidiactl").exists() && report.canRead()
        ? Version.find("\\s(\\d{3,4}(?:\\.\\d{1,4})+)\\s", Streams.text(report))
        : null;
  }

  private Driver described(Version version, List<Integer> gpus) {
    Driver found = new Driver(version, gpus);
    // A driver newer than the table knows best what it supports.
    Version cuda =
        DriverTable.isBeyond(version.major())
            ? Version.find(
                "CUDA[ A-Z]* Version\\s*:\\s*(\\d+\\.\\d+)", nvidiaSmi.run("-q", "-d", "COMPUTE"))
            : Jetson.cudaOf(version);
    return cuda == null ? found : found.supporting(cuda, "");
  }

  /** A forward-compatibility package counts once the dynamic linker prefers its libcuda. */
  private @Nullable Driver withCompatibilityPackage(Driver kernel, boolean jetson)
      throws IOException {
    List<File> libraries = new SystemSearch(root, environment).find("libcuda.so.1");
    CompatibilityPackage found =
        libraries.isEmpty() ? null : CompatibilityPackage.find(libraries.get(0), kernel, jetson);
    if (found == null) {
      return kernel;
    }
    String unfit = jetson ? null : found.problem(kernel, nvidiaSmi);
    String fix = "; take its folder off LD_LIBRARY_PATH and ld.so.conf";
    return unfit == null
        ? kernel.supporting(found.cuda, " with a forward-compatibility package")
        : fail(true, libraries.get(0) + " " + unfit + fix);
  }
}
