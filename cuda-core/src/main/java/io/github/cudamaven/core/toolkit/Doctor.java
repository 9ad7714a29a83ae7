package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.nvidia.Driver;
import io.github.cudamaven.loader.nvidia.DriverSearch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reports every tool that a build could use, which one it would, and how to get what is missing.
 */
public final class Doctor {
  /** One toolkit or compiler. {@code libraries} are a toolkit's parts. */
  public record Entry(
      @Nullable String origin,
      String path,
      @Nullable String version,
      boolean chosen,
      String verdict,
      List<String> libraries) {}

  /** The JSON report. */
  public record Report(
      String host,
      List<Entry> toolkits,
      List<Entry> hostCompilers,
      Map<String, @Nullable String> tools,
      @Nullable String driver,
      List<String> gpus,
      List<String> droppedVariables,
      List<String> advice) {}

  private static final String CHOSEN = "chosen";
  private static final String NOT_FIRST = "an earlier one fits";
  private static final String REPEATED = "the same as one above";

  private final Machine machine;
  private final Host host;
  private final @Nullable NvrtcArtifacts nvrtc;
  private final List<String> advice = new ArrayList<>();

  public Doctor(Machine machine) {
    this(machine, null);
  }

  /** With {@code nvrtc}, a folder with only NVRTC counts as a toolkit. */
  public Doctor(Machine machine, @Nullable NvrtcArtifacts nvrtc) {
    this.machine = machine;
    this.nvrtc = nvrtc;
    this.host = machine.host();
  }

  public Report examine(
      ToolkitSearch search,
      List<VersionRequest> requests,
      @Nullable String hostCompiler,
      DriverSearch drivers) {
    Driver driver = drivers.driver();
    Toolkits toolkits = new Toolkits(machine, search, nvrtc);
    List<Toolkit> chosen = new ArrayList<>();
    for (VersionRequest request : requests) {
      Optional<Toolkit> toolkit = request.cpuOnly() ? Optional.empty() : toolkits.find(request);
      toolkit.ifPresent(chosen::add);
      if (toolkit.isEmpty() && !request.cpuOnly() && host.hasCuda()) {
        advice.add(toolkits.missing(request, Option.CUDA_VERSION.toString()).getMessage());
      }
    }
    List<Entry> found = toolkits(toolkits.survey(), chosen, requests);
    List<Entry> compilers = compilers(chosen.isEmpty() ? null : chosen.get(0), hostCompiler);
    if (driver == null) {
      advice.add(
          "There is " + drivers + ": building needs none, and running CUDA code needs both.");
    }
    Report report =
        new Report(
            Objects.toString(Platform.find(host.name()), host.name()),
            found,
            compilers,
            tools(),
            driver == null ? null : driver.version().toString(),
            driver == null ? List.of() : driver.gpus().stream().map(gpu -> "sm_" + gpu).toList(),
            SealedEnvironment.dropped(host),
            advice);
    print(report);
    return report;
  }

  private static List<Entry> toolkits(
      List<Toolkits.Sighting> sightings, List<Toolkit> chosen, List<VersionRequest> requests) {
    List<Entry> entries = new ArrayList<>();
    Set<Path> listed = new HashSet<>();
    for (Toolkits.Sighting each : sightings) {
      Toolkit toolkit = each.toolkit();
      String verdict = "another version";
      if (toolkit == null) {
        verdict = each.problem();
      } else if (!listed.add(toolkit.nvcc())) {
        verdict = REPEATED;
      } else if (chosen.contains(toolkit)) {
        verdict = CHOSEN;
      } else if (requests.stream().anyMatch(request -> request.accepts(toolkit.version()))) {
        verdict = NOT_FIRST;
      }
      Version version = toolkit == null ? null : toolkit.version();
      List<String> parts = toolkit == null ? List.of() : toolkit.libraries();
      entries.add(entry(each.origin(), each.place(), version, verdict, parts));
    }
    return entries;
  }

  private static Entry entry(
      @Nullable String origin,
      Path path,
      @Nullable Object version,
      String verdict,
      List<String> parts) {
    String shown = Objects.toString(version, null);
    return new Entry(origin, path.toString(), shown, verdict.equals(CHOSEN), verdict, parts);
  }

  private List<Entry> compilers(@Nullable Toolkit toolkit, @Nullable String named) {
    if (!host.hasCuda()) {
      String fix =
          "Build in a Linux container, or pass %s to build the rest."
              .formatted(Option.CUDA_VERSION.flag("auto"));
      advice.add("There is no CUDA for " + host.name() + ". " + fix);
    }
    if (!host.canBuild()) {
      return List.of();
    }
    HostCompilers compilers = new HostCompilers(machine);
    HostCompilers.Need need = new HostCompilers.Need(host.platform(), toolkit, named, null, false);
    List<Entry> entries = new ArrayList<>();
    boolean taken = false;
    for (HostCompilers.Sighting each : compilers.survey(need)) {
      String verdict = Objects.toString(each.problem(), taken ? NOT_FIRST : CHOSEN);
      entries.add(entry(null, each.path(), each.compiler(), verdict, List.of()));
      taken |= each.problem() == null;
    }
    if (!taken) {
      advice.add(
          "No usable host compiler. %s Kernels alone need none, with %s."
              .formatted(compilers.fix(need), Option.KERNEL_COMPILER.flag("nvrtc")));
    }
    return entries;
  }

  private Map<String, @Nullable String> tools() {
    Map<String, @Nullable String> tools = new LinkedHashMap<>();
    for (String name :
        List.of("cmake", "ninja", "ccache", "sccache", "micromamba", "mamba", "conda")) {
      tools.put(name, host.which(name).map(this::describe).orElse(null));
    }
    if (tools.get("cmake") == null) {
      advice.add(
          "No CMake, which only projects with a CMakeLists.txt need. Install the package cmake.");
    }
    if (Stream.of("micromamba", "mamba", "conda").allMatch(name -> tools.get(name) == null)) {
      advice.add(
          "No micromamba, mamba or conda, so "
              + Option.PROVISION.flag()
              + " takes toolkits from NVIDIA's archives, and installs no host compiler.");
    }
    return tools;
  }

  private String describe(Path tool) {
    String version = machine.ask(host.environment(), tool.toString(), "--version").output();
    return version.lines().findFirst().orElse("") + " (" + tool + ")";
  }

  private void print(Report report) {
    List<Entry> distinct =
        report.toolkits().stream()
            .filter(each -> each.version() != null && !each.verdict().equals(REPEATED))
            .toList();
    section("CUDA toolkits", report.toolkits(), Doctor::row);
    section("Their libraries", distinct, Doctor::librariesRow);
    section("Host compilers for " + report.host(), report.hostCompilers(), Doctor::row);
    section(
        "Tools",
        report.tools().keySet(),
        name -> List.of(name, Objects.toString(report.tools().get(name), "not found")));
    section(
        "Driver and GPUs",
        Stream.ofNullable(report.driver()).toList(),
        driver -> List.of("driver " + driver, Text.join(report.gpus())));
    if (!report.droppedVariables().isEmpty()) {
      machine.log().info("Kept from compilers: " + Text.join(report.droppedVariables()));
    }
    report.advice().forEach(machine.log()::info);
  }

  private static List<String> row(Entry entry) {
    return Stream.of(
            Objects.toString(entry.version(), "-"), entry.origin(), entry.path(), entry.verdict())
        .filter(Objects::nonNull)
        .toList();
  }

  private static List<String> librariesRow(Entry entry) {
    String parts = entry.libraries().isEmpty() ? "none" : Text.commas(entry.libraries());
    return List.of(String.valueOf(entry.version()), entry.path(), parts);
  }

  private <T> void section(String title, Collection<T> items, Function<T, List<String>> row) {
    List<String> lines = Text.table(items.stream().map(row).toList());
    String text = lines.isEmpty() ? "none found" : String.join("\n  ", lines);
    machine.log().info(title + ":\n  " + text);
  }
}
