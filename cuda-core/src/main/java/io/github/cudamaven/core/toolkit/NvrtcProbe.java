package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.nvrtc.NvrtcCall;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes a folder that has NVRTC and no nvcc, as a toolkit that can compile only kernels. */
record NvrtcProbe(Machine machine) {
  private record Facts(String version, List<Integer> architectures) {}

  static final Version FIRST_WITH_HEADERS = Version.of(13, 3);
  // NVRTC has what these declare built in, and its bundle leaves them out.
  private static final List<String> BUILT_IN =
      List.of(
          "cuda_runtime.h", "device_launch_parameters.h", "vector_functions.h", "vector_types.h");

  /** Empty if there is no NVRTC. Throws a CudaException that says why, if it does not work. */
  Optional<Toolkit> identify(String origin, Path home) {
    List<Path> folders = Stream.concat(Stream.of(home), Toolkit.usualFolders(home)).toList();
    return NvrtcCall.find(machine.host(), folders).map(nvrtc -> describe(origin, home, nvrtc));
  }

  private Toolkit describe(String origin, Path home, NvrtcCall nvrtc) {
    List<String> key = List.of(nvrtc.library().toString());
    Facts facts = ProbeCache.get(machine, key, Facts.class, witnesses -> probe(nvrtc, witnesses));
    Version version = Version.parse(facts.version());
    return new Toolkit(
        origin,
        nvrtc.library(),
        home,
        version,
        "NVRTC " + version,
        includeFolders(home, nvrtc, version),
        List.of(Disk.parent(nvrtc.library())),
        facts.architectures().stream().flatMap(number -> targets(number, version)).toList(),
        new Toolkit.CompilerLimits(0, 0, 0, 0));
  }

  private Facts probe(NvrtcCall nvrtc, List<Path> witnesses) {
    witnesses.addAll(List.of(nvrtc.library(), nvrtc.builtins()));
    String report = nvrtc.ask(machine, "describe");
    Matcher match = Pattern.compile("(?s)\\[(.+?)].*release [\\d.]+, V([\\d.]+)").matcher(report);
    if (!match.find()) {
      throw new CudaException("its NVRTC gave no version");
    }
    return new Facts(
        match.group(2),
        Arrays.stream(match.group(1).split(", ")).map(Integer::valueOf).sorted().toList());
  }

  /** NVRTC lists only the plain ones. */
  private static Stream<String> targets(int number, Version version) {
    boolean family = number >= 100 && version.isAfter(Version.parse("12.8.999"));
    boolean own = number >= 90 && version.major() >= 12;
    return Stream.of(number + "", own ? number + "a" : "", family ? number + "f" : "")
        .filter(target -> !target.isEmpty());
  }

  private void writeHeaders(NvrtcCall nvrtc, Path folder) {
    nvrtc.ask(machine, "headers", Disk.folder(folder).toString());
    BUILT_IN.stream()
        .map(folder::resolve)
        .filter(file -> !Disk.exists(file))
        .forEach(file -> Disk.write(file, "// Built into NVRTC.\n"));
  }

  private List<Path> includeFolders(Path home, NvrtcCall nvrtc, Version version) {
    Path include = home.resolve("include");
    if (!Disk.exists(include.resolve("cuda_fp16.h")) && !FIRST_WITH_HEADERS.isAfter(version)) {
      String what = "headers of NVRTC " + version;
      Consumer<Path> fill = folder -> writeHeaders(nvrtc, folder);
      include = new Installations(machine).install("headers-" + version, BUILT_IN, what, fill);
    }
    return Stream.of(include, include.resolve("cccl"))
        .filter(Disk::isFolder)
        .map(Disk::real)
        .toList();
  }
}
