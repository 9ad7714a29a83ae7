package io.github.cudamaven.loader;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;

/**
 * A jar of NVIDIA's libraries that JavaCPP's makers publish, such as
 * org.bytedeco:cuda-redist-cublas. Its files are extracted once, for all projects.
 */
final class RedistJar extends LibraryPlace {
  private static final String LABELS = "META-INF/maven/org.bytedeco/cuda";
  private static final List<String> OWN_ARTIFACT =
      Arrays.asList("cublas", "cudnn", "cusolver", "cusparse", "npp", "nccl", "nvcomp");

  // The newest published version for CUDA 11, 12 and 13.
  private static final String[] VERSIONS = {
    "11.8-8.6-1.5.8", "12.9-9.10-1.5.12", "13.3-9.25-1.5.14"
  };

  private final Resources resources;
  private final URL folder;
  private final Map<String, JarEntry> entries = new TreeMap<>();
  private @Nullable String label;

  /** {@code path} is the folder of the libraries, as the jar's entries have it. */
  private RedistJar(Resources resources, URL library, String path, List<JarEntry> all)
      throws IOException {
    super(new File(library.getPath().replaceAll("^\\w+:|!/" + path + ".*", "")));
    this.resources = resources;
    folder = library;
    for (JarEntry entry : all) {
      String name = entry.getName();
      if (name.startsWith(path) && name.indexOf('/', path.length()) < 0) {
        entries.put(name.substring(path.length()), entry);
      } else if (name.startsWith(LABELS) && name.endsWith("/pom.properties")) {
        label = Streams.text(resources.open(new URL(library, "../../../../" + name)));
      }
    }
  }

  /** The places on the class path that have a library. */
  static List<LibraryPlace> find(Resources resources, Platform platform, String name)
      throws IOException {
    String folder = "org/bytedeco/cuda/" + classifier(platform) + "/";
    List<LibraryPlace> places = new ArrayList<>();
    for (URL url : resources.all(folder + name)) {
      List<JarEntry> entries = Resources.entries(url, Integer.MAX_VALUE);
      if (entries != null) {
        places.add(new RedistJar(resources, url, folder, entries));
      } else if (url.getProtocol().equals("file")) {
        places.add(new LibraryPlace(Resources.file(url).getParentFile()));
      }
    }
    return places;
  }

  private static String classifier(Platform platform) {
    return platform.toString().replace("aarch64", "arm64");
  }

  /** The dependency that holds a library, to paste into a POM; null if none is known to. */
  static @Nullable String dependency(String library, Version cuda, Platform platform) {
    String part = CudaLibraries.part(library);
    boolean own = OWN_ARTIFACT.contains(part);
    boolean common =
        CudaLibraries.isToolkit(library) && !part.matches("nvvm|nvfatbin|nvto.*|nvtx.*");
    if (cuda.major() < 11 || !(own || common)) {
      return null;
    }
    String version = VERSIONS[Math.min(cuda.major() - 11, VERSIONS.length - 1)];
    if (cuda.release().isAfter(Version.parse(version.substring(0, version.indexOf('-'))))) {
      return null;
    }
    String artifact = own ? "cuda-redist-" + part : "cuda-redist";
    return cuda.major() == 11
        ? NativeModule.dependency("org.bytedeco", "cuda", version, classifier(platform) + "-redist")
        : NativeModule.dependency("org.bytedeco", artifact, version, classifier(platform));
  }

  @Override
  List<String> names() {
    return new ArrayList<>(entries.keySet());
  }

  @Override
  String identity(String name) {
    return toString();
  }

  @Override
  boolean has(String name) {
    return entries.containsKey(name);
  }

  /** The libraries of one part share a folder, as they look for each other there. */
  @Override
  File file(String name) throws IOException {
    String part = CudaLibraries.part(name);
    long content = 0;
    for (Map.Entry<String, JarEntry> other : entries.entrySet()) {
      if (CudaLibraries.part(other.getKey()).equals(part)) {
        content += (other.getValue().getCrc() << 32) + other.getValue().getSize();
      }
    }
    final JarEntry entry = requireNonNull(entries.get(name));
    CachedFile file =
        new CachedFile(name) {
          /** A checksum of half a gigabyte would slow every start. */
          @Override
          boolean isIntact(File target) {
            return target.length() == entry.getSize();
          }

          @Override
          void write(File partial, File extracted) throws IOException {
            try (CheckedInputStream input =
                    new CheckedInputStream(resources.open(new URL(folder, name)), new CRC32());
                OutputStream output = new FileOutputStream(partial)) {
              Streams.copy(input, output);
              if (input.getChecksum().getValue() != entry.getCrc()) {
                throw new ZipException("wrong checksum");
              }
            } catch (ZipException e) {
              throw new Refusal(
                  name + " in " + RedistJar.this + " is damaged (" + e.getMessage() + ")",
                  "Download that jar again.");
            }
          }
        };
    return new File(
        Extraction.extract("nvidia-" + part, content, "lib", Collections.singletonList(file)),
        name);
  }

  @Override
  @Nullable
  Version release(int wantedMajor) throws IOException {
    Version version = Version.find("(?m)^version=(\\d\\d\\.\\d+)-", label == null ? "" : label);
    return version != null ? version : super.release(wantedMajor);
  }
}
