package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Spelling;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.process.Machine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the first toolkit that meets a request, and never a substitute. */
public final class Toolkits {
  /** A place that was looked at: the toolkit there, or why there is none. */
  record Sighting(String origin, Path place, @Nullable Toolkit toolkit, String problem) {}

  private final Machine machine;
  private final ToolkitSearch search;
  private final Map<String, Optional<Sighting>> seen = new HashMap<>();

  private final @Nullable NvrtcArtifacts nvrtc;

  public Toolkits(Machine machine, ToolkitSearch search) {
    this(machine, search, null);
  }

  /** With {@code nvrtc}, no nvcc is needed, and a folder with only NVRTC counts as a toolkit. */
  public Toolkits(Machine machine, ToolkitSearch search, @Nullable NvrtcArtifacts nvrtc) {
    this.machine = machine;
    this.search = search;
    this.nvrtc = nvrtc;
  }

  /** A source is asked only if the search gets that far. */
  private Stream<Candidate> candidates() {
    return ToolkitSource.all(machine, search, nvrtc).stream()
        .flatMap(each -> each.candidates().stream());
  }

  List<Sighting> survey() {
    return candidates().map(this::look).flatMap(Optional::stream).toList();
  }

  /** Looks no further than it must, as each new toolkit costs a probe. */
  public Optional<Toolkit> find(VersionRequest request) {
    return find(request, Needs.NOTHING);
  }

  private Optional<Toolkit> find(VersionRequest request, Needs needs) {
    return candidates()
        .flatMap(candidate -> look(candidate).map(Sighting::toolkit).stream())
        .filter(found -> request.accepts(found.version()) && needs.missingIn(found).isEmpty())
        .findFirst();
  }

  public Toolkit require(VersionRequest request, Needs needs) {
    return require(request, Option.CUDA_VERSION.toString(), needs);
  }

  /**
   * Finds or provisions a toolkit. If the first one lacks what is needed, another of its release is
   * preferred; where none has it, the first is returned all the same.
   *
   * @param asker the parameter that wants this version
   */
  public Toolkit require(VersionRequest request, String asker, Needs needs) {
    Toolkit first = find(request).orElse(null);
    if (first == null) {
      return provision(request, needs).orElseThrow(() -> missing(request, asker));
    }
    List<String> lacking = needs.missingIn(first);
    if (lacking.isEmpty()) {
      return first;
    }
    // Kernels alone are tied to no installed library, so for them any release will do.
    VersionRequest same =
        nvrtc != null ? request : new VersionRequest(false, first.version().release());
    Toolkit chosen =
        find(same, needs)
            .or(() -> provisionLike(same, request, needs))
            .or(() -> find(request, needs))
            .orElse(first);
    if (!chosen.equals(first)) {
      machine.log().info(first + " is skipped, as it lacks " + Text.join(lacking));
    }
    return chosen;
  }

  /** The installer may not have every part for the release that happens to be on this machine. */
  private Optional<Toolkit> provisionLike(
      VersionRequest same, VersionRequest request, Needs needs) {
    try {
      return provision(same, needs);
    } catch (CudaException e) {
      if (same.equals(request)) {
        throw e;
      }
      machine.log().debug(e.getMessage());
      return find(request, needs).or(() -> provision(request, needs));
    }
  }

  private Optional<Toolkit> provision(VersionRequest request, Needs needs) {
    if (!search.provision() || !machine.host().hasCuda()) {
      return Optional.empty();
    }
    for (ToolkitSource source : ToolkitSource.all(machine, search, nvrtc)) {
      Sighting installed =
          source.provision(request.prefix(), needs).flatMap(this::look).orElse(null);
      if (installed != null) {
        return Optional.ofNullable(installed.toolkit())
            .filter(found -> request.accepts(found.version()));
      }
    }
    return Optional.empty();
  }

  public CudaException missing(VersionRequest request, String asker) {
    Set<Path> listed = new HashSet<>();
    List<List<String>> table = new ArrayList<>();
    for (Sighting each : survey()) {
      Toolkit toolkit = each.toolkit();
      String place = each.place().toString();
      if (toolkit == null) {
        table.add(List.of(each.origin(), "-", place, each.problem()));
      } else if (listed.add(toolkit.nvcc())) {
        table.add(List.of(each.origin(), toolkit.version().toString(), place, "another version"));
      }
    }
    List<String> rows = Text.table(table);
    String wanted =
        request.prefix() == null
            ? "No usable CUDA toolkit"
            : "No CUDA " + request + " toolkit, which " + asker + " asks for,";
    if (search.cudaHome() != null) {
      return new CudaException(
          String.format(
              "%s is at %s, and no other place is tried while that is set.",
              wanted, Option.CUDA_HOME),
          rows,
          "Point it at the folder that holds the right bin/nvcc, or leave it out.");
    }
    String fix =
        String.format(
            "Point %s at one, or have it installed: %s %s",
            Option.CUDA_HOME.flag(), Spelling.Term.BUILD_COMMAND, Option.PROVISION.flag());
    if (request.prefix() == null) {
      String none = Option.CUDA_VERSION.flag("none");
      fix += "\nFor a CPU-only build: " + Spelling.Term.BUILD_COMMAND + " " + none;
    } else if (asker.equals(Option.CUDA_VERSION.toString())) {
      fix += " " + Option.CUDA_VERSION.flag(request);
    }
    return new CudaException(wanted + " was found.", rows, fix);
  }

  private Optional<Sighting> look(Candidate candidate) {
    return seen.computeIfAbsent(candidate.origin() + candidate.place(), key -> probe(candidate));
  }

  private Optional<Sighting> probe(Candidate candidate) {
    Optional<Path> nvcc = candidate.nvcc(machine.host());
    try {
      Optional<Toolkit> toolkit =
          nvcc.map(file -> new ToolkitProbe(machine).identify(candidate.origin(), file));
      if (nvcc.isEmpty() && nvrtc != null) {
        toolkit = new NvrtcProbe(machine).identify(candidate.origin(), candidate.place());
      }
      if (toolkit.isEmpty() && candidate.named()) {
        return Optional.of(
            unusable(candidate, nvrtc == null ? "no nvcc there" : "no nvcc or NVRTC there"));
      }
      return toolkit.map(found -> new Sighting(candidate.origin(), candidate.place(), found, ""));
    } catch (CudaException e) {
      return Optional.of(unusable(candidate, e.getMessage()));
    }
  }

  private Sighting unusable(Candidate candidate, String problem) {
    if (!candidate.origin().equals(Candidate.HOME)) {
      String place = candidate.origin() + " points at " + candidate.place();
      machine.log().warn(place + ", which is skipped: " + problem);
    }
    return new Sighting(candidate.origin(), candidate.place(), null, problem);
  }
}
