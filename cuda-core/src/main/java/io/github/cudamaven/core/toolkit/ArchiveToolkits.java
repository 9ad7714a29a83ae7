package io.github.cudamaven.core.toolkit;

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

  @Override
  public List<Candidate> candidates() {
    return new Installations(machine).candidates(KIND);
  }

  @Override
  public Optional<Candidate> provision(@Nullable Version version, Needs needs) {
    ArchiveSite site = new ArchiveSite(machine, url);
    for (Component part : needs.parts().keySet()) {
      if (part.isAddOn()) {
        throw CudaException.of(
            "%s is not among the archives of the CUDA toolkit. Install it yourself and add its"
                + " folder to %s, or provision with micromamba on PATH and no %s.",
            part, Option.INCLUDE_DIRECTORIES, Option.ARCHIVE_URL);
      }
    }
    Installations installations = new Installations(machine);
    installations.requireOnline(Installations.title(version));
    Predicate<Version> accepted = new Gpus(machine.host()).accepting(version, true);
    Redistrib manifest = site.newest(version, accepted).orElseThrow(() -> absent(site, version));

    Platform cross = needs.crossFor();
    List<RemoteArchive> own = ArchiveParts.of(manifest, hostName(manifest), needs);
    List<RemoteArchive> all = new ArrayList<>(own);
    if (cross != null) {
      all.addAll(ArchiveParts.of(manifest, name(cross), needs));
    }
    String what = Installations.title(manifest.version);
    String size = Text.size(all.stream().mapToLong(RemoteArchive::size).sum());
    Path home =
        installations.install(
            KIND + "-" + manifest.version,
            all.stream().map(archive -> archive.name() + " " + archive.sha256()).toList(),
            what,
            folder -> {
              installations.announce(what, site, folder, " (" + size + ")" + Installations.LICENCE);
              fill(site, all, own.size(), folder, cross);
            });
    return Optional.of(new Candidate(Candidate.PROVISIONED, home, true));
  }

  private static CudaException absent(ArchiveSite site, @Nullable Version version) {
    String wanted =
        Installations.title(version) + (version == null ? " that this machine can run" : "");
    return CudaException.of(
        "%s has no %s: no redistrib_X.Y.Z.json for it is there. NVIDIA has them from CUDA 11.4 on."
            + " Check %s and %s.",
        site, wanted, Option.CUDA_VERSION, Option.ARCHIVE_URL);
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

  /** The first {@code own} archives are this machine's, and the rest are for {@code cross}. */
  private void fill(
      ArchiveSite site,
      List<RemoteArchive> archives,
      int own,
      Path home,
      @Nullable Platform cross) {
    // The downloads stay until all is unpacked, so that the next try need not repeat them.
    Path downloads = Disk.folder(home.resolveSibling(Disk.name(home) + ".downloads"));
    for (int i = 0; i < archives.size(); i++) {
      RemoteArchive archive = archives.get(i);
      String count = "[" + (i + 1) + "/" + archives.size() + "] ";
      machine.log().info(count + archive.name() + " (" + Text.size(archive.size()) + ")");
      Path file = downloads.resolve(archive.name());
      site.download(archive, file);
      if (cross != null && i >= own) {
        Path target = home.resolve(Toolkit.targetFolder(cross));
        Unpacker.unpack(file, target, path -> path.matches("(include|lib)/.*"));
      } else {
        Unpacker.unpack(file, home, path -> true);
      }
    }
    // The archives have lib. nvcc looks in lib64 or, if there is such a folder, only under targets.
    if (!machine.host().isWindows()) {
      link(home.resolve("lib64"), "lib");
    }
    if (cross != null) {
      Path target = Disk.folder(home.resolve(Toolkit.targetFolder(machine.host().platform())));
      Stream.of("include", "lib").forEach(name -> link(target.resolve(name), "../../" + name));
    }
    Disk.delete(downloads);
  }

  private static void link(Path link, String target) {
    if (!Disk.exists(link) && Disk.linkTarget(link).isEmpty()) {
      Disk.unchecked(() -> Files.createSymbolicLink(link, Path.of(target)));
    }
  }
}
