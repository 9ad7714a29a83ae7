package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.nvrtc.NvrtcCall;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.loader.format.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * The copies of NVRTC that come from the project's repositories, out of org.bytedeco:cuda-redist.
 *
 * @param repository finds the jar of a version and classifier, or throws
 * @param ptxOnly whether the driver will have to compile the kernels
 */
public record NvrtcArtifacts(
    Machine machine, BiFunction<String, String, Path> repository, boolean ptxOnly)
    implements ToolkitSource {
  public static final String GROUP = "org.bytedeco";
  public static final String ARTIFACT = "cuda-redist";
  // The newest first. Each starts with its CUDA release.
  private static final List<String> VERSIONS =
      List.of("13.3-9.25-1.5.14", "13.1-9.19-1.5.13", "12.9-9.10-1.5.12");
  private static final Pattern FILE =
      Pattern.compile(".*/((?:lib)?nvrtc(?:-builtins)?(?:\\.so[.\\d]+|64_[\\d_]+\\.dll))");

  @Override
  public List<Candidate> candidates() {
    return new Installations(machine).candidates("nvrtc");
  }

  @Override
  public Optional<Candidate> provision(@Nullable Version version, Needs needs) {
    Predicate<Version> fits = new Gpus(machine.host()).accepting(version, ptxOnly);
    return VERSIONS.stream()
        .filter(each -> fits.test(release(each)))
        .findFirst()
        .filter(each -> parts(release(each)).containsAll(needs.components()))
        .map(each -> new Candidate(Candidate.PROVISIONED, install(each), true));
  }

  private static Version release(String version) {
    return Version.parse(version.substring(0, version.indexOf('-')));
  }

  private static Set<Component> parts(Version release) {
    return NvrtcProbe.FIRST_WITH_HEADERS.isAfter(release) ? Set.of() : Set.of(Component.CCCL);
  }

  private Path install(String version) {
    String classifier = machine.host().platform().toString().replace("aarch64", "arm64");
    String name = String.join(":", GROUP, ARTIFACT, version, classifier);
    String what = "NVRTC " + release(version) + " compiler";
    Installations installations = new Installations(machine);
    return installations.install(
        "nvrtc-" + release(version),
        List.of(name),
        what,
        folder -> {
          installations.announce(what, name, folder, Installations.LICENCE);
          unpack(repository.apply(version, classifier), folder);
        });
  }

  private void unpack(Path jar, Path folder) {
    try (ZipFile zip = new ZipFile(Disk.forReading(jar))) {
      for (ZipEntry entry : zip.stream().toList()) {
        Matcher name = FILE.matcher(entry.getName());
        if (name.matches()) {
          Disk.replace(
              folder.resolve(name.group(1)), file -> Files.copy(zip.getInputStream(entry), file));
        }
      }
    } catch (IOException e) {
      String fix = "Delete it, so that it is downloaded again.";
      throw new CudaException(jar + " cannot be read (" + e.getMessage() + "). " + fix, e);
    }
    if (NvrtcCall.find(machine.host(), List.of(folder)).isEmpty()) {
      throw new CudaException(
          jar + " holds no NVRTC. Delete it, and check which repository it came from.");
    }
  }
}
