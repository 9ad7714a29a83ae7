package io.github.cudamaven.core.toolkit;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.archive.ArchiveSite;
import io.github.cudamaven.core.archive.Redistrib;
import io.github.cudamaven.core.archive.RemoteArchive;
import io.github.cudamaven.core.archive.Unpacker;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The toolkits that are put together in the cache from NVIDIA's redistributable archives.
 *
 * @param url null for NVIDIA's own server
 */
record ArchiveToolkits(Machine machine, @Nullable String url) implements ToolkitSource {
  private static final String KIND = "nvidia";

  /** An archive, and whether it is for the platform that is cross-compiled for. */
  private record Item(RemoteArchive archive, boolean cross) {}

  @Override
  public List<Candidate> candidates() {
    return new Installations(machine).candidates(KIND);
  }

  @Override
  public Optional<Candidate> provision(@Nullable Version version, Needs needs) {
    ArchiveSite site = new ArchiveSite(machine, url);
    String named = "CUDA " + (version == null ? "" : version + " ") + "toolkit";
    needs.parts().keySet().stream()
        .filter(Component::isAddOn)
        .findFirst()
        .ifPresent(ArchiveToolkits::refuse);
    Installations installations = new Installations(machine);
    installations.requireOnline(named);
    Predicate<Version> accepted =
        version == null
            ? NewestUsable.on(machine.host())::allows
            : each -> each.startsWith(version);
    Redistrib manifest =
        site.newest(version, accepted)
            .orElseThrow(
                () ->
                    CudaException.of(
                        "%s has no %s%s: no redistrib_X.Y.Z.json for it is there. NVIDIA has them"
                            + " from CUDA 11.4 on. Check %s and %s.",
                        site,
                        named,
                        version == null ? " that this machine can run" : "",
                        Option.CUDA_VERSION,
                        Option.ARCHIVE_URL));
    List<Item> items = new ArrayList<>();
    ArchiveParts.of(manifest, hostName(manifest), needs)
        .forEach(each -> items.add(new Item(each, false)));
    if (needs.crossFor() != null) {
      ArchiveParts.of(manifest, name(needs.crossFor()), needs)
          .forEach(each -> items.add(new Item(each, true)));
    }
    String what = "CUDA " + manifest.version + " toolkit";
    Path home =
        installations.install(
            KIND + "-" + manifest.version,
            items.stream()
                .map(item -> item.archive().name() + " " + item.archive().sha256())
                .toList(),
            what,
            folder -> {
              long size = items.stream().mapToLong(item -> item.archive().size()).sum();
              machine
                  .log()
                  .info(
                      String.format(
                          "Installing the %s from %s into %s (%s)%n%s",
                          what, site, folder, Text.size(size), Installations.LICENCE));
              fill(site, items, folder, needs.crossFor());
            });
    return Optional.of(new Candidate(Candidate.PROVISIONED, home, true));
  }

  private static void refuse(Component addOn) {
    throw CudaException.of(
        "%s is not among the archives of the CUDA toolkit. Install it yourself and add its folder"
            + " to %s, or provision with micromamba on PATH and no %s.",
        addOn, Option.INCLUDE_DIRECTORIES, Option.ARCHIVE_URL);
  }

  /** Before CUDA 13, Jetson has archives of its own. */
  private String hostName(Redistrib manifest) {
    Host host = machine.host();
    boolean jetson =
        host.platform() == Platform.LINUX_AARCH64
            && Disk.exists(host.root().resolve("etc/nv_tegra_release"))
            && manifest.find("cuda_nvcc", "linux-aarch64").isPresent();
    return jetson ? "linux-aarch64" : name(host.platform());
  }

  private static String name(Platform platform) {
    return platform == Platform.LINUX_AARCH64 ? "linux-sbsa" : platform.toString();
  }

  /** The downloads stay until all is unpacked, so that the next try need not repeat them. */
  private void fill(ArchiveSite site, List<Item> items, Path home, @Nullable Platform cross) {
    Path downloads = Disk.folder(home.resolveSibling(Disk.name(home) + ".downloads"));
    for (int i = 0; i < items.size(); i++) {
      RemoteArchive archive = items.get(i).archive();
      machine
          .log()
          .info(
              String.format(
                  "[%d/%d] %s (%s)",
                  i + 1, items.size(), archive.name(), Text.size(archive.size())));
      Path file = downloads.resolve(archive.name());
      site.download(archive, file);
      if (items.get(i).cross()) {
        Unpacker.unpack(
            file,
            home.resolve(Toolkit.targetFolder(requireNonNull(cross))),
            path -> path.matches("(include|lib)/.*"));
      } else {
        Unpacker.unpack(file, home, path -> true);
      }
    }
    // The archives have lib. nvcc looks in lib64 or, if there is such a folder, only under targets.
    if (!machine.host().isWindows()) {
      link(home.resolve("lib64"), "lib");
    }
    if (cross != null) {
      Path own = Disk.folder(home.resolve(Toolkit.targetFolder(machine.host().platform())));
      Stream.of("include", "lib").forEach(name -> link(own.resolve(name), "../../" + name));
    }
    Disk.delete(downloads);
  }

  private static void link(Path link, String target) {
    if (!Files.exists(link, LinkOption.NOFOLLOW_LINKS)) {
      Disk.unchecked(() -> Files.createSymbolicLink(link, Path.of(target)));
    }
  }
}
