package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the first toolkit that meets a request, and never a substitute. */
public final class Toolkits {
  /** A place that was looked at: the toolkit there, or why there is none. */
  public record Sighting(String origin, Path place, @Nullable Toolkit toolkit, String problem) {
    public List<String> row(String verdict) {
      return List.of(
          origin,
          toolkit == null ? "-" : toolkit.version().toString(),
          place.toString(),
          toolkit == null ? problem : verdict);
    }
  }

  private final Machine machine;
  private final ToolkitSearch search;
  private final Map<String, Optional<Sighting>> seen = new HashMap<>();

  public Toolkits(Machine machine, ToolkitSearch search) {
    this.machine = machine;
    this.search = search;
  }

  public List<Sighting> survey() {
    return Candidate.all(machine, search).map(this::look).flatMap(Optional::stream).toList();
  }

  /** Looks no further than it must, as each new toolkit costs a probe. */
  public Optional<Toolkit> find(VersionRequest request) {
    return Candidate.all(machine, search)
        .flatMap(candidate -> look(candidate).map(Sighting::toolkit).stream())
        .filter(found -> request.accepts(found.version()))
        .findFirst();
  }

  /** Finds or provisions a toolkit. {@code asker} is the parameter that wants this version. */
  public Toolkit require(VersionRequest request, String asker, Collection<String> links) {
    Optional<Toolkit> found = find(request);
    boolean mayProvision = search.provision() && search.cudaHome() == null;
    Provisioner provisioner = new Provisioner(machine);
    if (found.isPresent() && !(mayProvision && found.get().origin().equals(Toolkit.PROVISIONED))) {
      return found.get();
    }
    if (!mayProvision) {
      throw missing(request, asker);
    }
    Version version = found.map(toolkit -> toolkit.version().release()).orElse(request.prefix());
    Path home = provisioner.toolkit(version, links);
    Optional<Sighting> sighting = look(new Candidate(Toolkit.PROVISIONED, home, true));
    return sighting
        .map(Sighting::toolkit)
        .filter(toolkit -> request.accepts(toolkit.version()))
        .orElseThrow(() -> missing(request, asker));
  }

  public CudaException missing(VersionRequest request, String asker) {
    Set<Path> listed = new HashSet<>();
    List<String> rows =
        Text.table(
            survey().stream()
                .filter(
                    sighting -> sighting.toolkit() == null || listed.add(sighting.toolkit().nvcc()))
                .map(sighting -> sighting.row("another version"))
                .toList());
    String wanted =
        request.prefix() == null
            ? "No usable CUDA toolkit"
            : "No CUDA " + request + " toolkit, which " + asker + " asks for,";
    if (search.cudaHome() != null) {
      return new CudaException(
          wanted
              + " is at "
              + UserInput.parameter("cudaHome", "home")
              + ", and no other place is tried while that is set.",
          rows,
          "Point it at the folder that holds the right bin/nvcc, or leave it out.");
    }
    return new CudaException(
        wanted + " was found.",
        rows,
        "Point -Dcuda.home at one, or have it installed: mvn package -Dcuda.provision"
            + (request.prefix() == null
                ? "\nFor a CPU-only build: mvn package -Dcuda.version=none"
                : asker.equals(VersionRequest.PARAMETER) ? " -Dcuda.version=" + request : ""));
  }

  private Optional<Sighting> look(Candidate candidate) {
    return seen.computeIfAbsent(
        candidate.origin() + candidate.place(),
        key -> {
          Optional<Path> nvcc = candidate.nvcc(machine.host());
          if (nvcc.isEmpty()) {
            return candidate.named()
                ? Optional.of(unusable(candidate, "no nvcc there"))
                : Optional.empty();
          }
          try {
            return Optional.of(
                new Sighting(
                    candidate.origin(),
                    candidate.place(),
                    new ToolkitProbe(machine).identify(candidate.origin(), nvcc.get()),
                    ""));
          } catch (CudaException e) {
            return Optional.of(unusable(candidate, e.getMessage()));
          }
        });
  }

  private Sighting unusable(Candidate candidate, String problem) {
    if (!candidate.origin().equals(Candidate.HOME)) {
      machine
          .log()
          .warn(
              candidate.origin()
                  + " points at "
                  + candidate.place()
                  + ", which is passed over: "
                  + problem);
    }
    return new Sighting(candidate.origin(), candidate.place(), null, problem);
  }
}
