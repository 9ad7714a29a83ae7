package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.nvrtc.NvrtcCall;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.nvidia.ToolkitLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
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
    List<Path> folders = new ArrayList<>(List.of(home));
    Stream.of(ToolkitLayout.FOLDERS, ToolkitLayout.RARE_FOLDERS)
        .forEach(names -> names.stream().map(home::resolve).forEach(folders::add));
    return NvrtcCall.find(machine.host(), folders).map(nvrtc -> describe(origin, home, nvrtc));
  }

  private Toolkit describe(String origin, Path home, NvrtcCall nvrtc) {
    Facts facts =
        ProbeCache.get(
            machine,
            List.of(nvrtc.library().toString()),
            Facts.class,
            witnesses -> {
              witnesses.addAll(List.of(nvrtc.library(), nvrtc.builtins()));
              return read(nvrtc.ask(machine, "describe"));
            });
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

  private static Facts read(String report) {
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

  private List<Path> includeFolders(Path home, NvrtcCall nvrtc, Version version) {
    Path include = home.resolve("include");
    if (!Disk.exists(include.resolve("cuda_fp16.h")) && !FIRST_WITH_HEADERS.isAfter(version)) {
      include =
          new Installations(machine)
              .install(
                  "headers-" + version,
                  BUILT_IN,
                  "headers of NVRTC " + version,
                  folder -> {
                    nvrtc.ask(machine, "headers", Disk.folder(folder).toString());
                    BUILT_IN.stream()
                        .map(folder::resolve)
                        .filter(Files::notExists)
                        .forEach(file -> Disk.write(file, "// Built into NVRTC.\n"));
                  });
    }
    return Stream.of(include, include.resolve("cccl"))
        .filter(Disk::isFolder)
        .map(Disk::real)
        .toList();
  }
}
