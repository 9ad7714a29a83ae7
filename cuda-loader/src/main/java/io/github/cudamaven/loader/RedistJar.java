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
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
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

  private final JarFile jar;
  private final Map<String, JarEntry> entries = new TreeMap<>();
  private @Nullable JarEntry label;

  private RedistJar(JarFile jar, String folder) {
    super(new File(jar.getName()));
    this.jar = jar;
    for (JarEntry entry : Collections.list(jar.entries())) {
      if (entry.getName().startsWith(folder) && entry.getName().indexOf('/', folder.length()) < 0) {
        entries.put(entry.getName().substring(folder.length()), entry);
      } else if (entry.getName().startsWith(LABELS)
          && entry.getName().endsWith("/pom.properties")) {
        label = entry;
      }
    }
  }

  /** The places on the class path that have a library. */
  static List<LibraryPlace> find(Resources resources, Platform platform, String name)
      throws IOException {
    String folder = "org/bytedeco/cuda/" + classifier(platform) + "/";
    List<LibraryPlace> places = new ArrayList<>();
    for (URL url : resources.all(folder + name)) {
      URLConnection connection = url.openConnection();
      if (connection instanceof JarURLConnection) {
        places.add(new RedistJar(((JarURLConnection) connection).getJarFile(), folder));
      } else if (url.getProtocol().equals("file")) {
        places.add(new LibraryPlace(new File(URI.create(url.toString())).getParentFile()));
      }
    }
    return places;
  }

  private static String classifier(Platform platform) {
    return platform.toString().replace("aarch64", "arm64");
  }

  /** The dependency that holds a library, to paste into a POM; null if there is none. */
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
      version = "<!-- one that starts with " + cuda.release() + ", or later -->";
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
          void write(File partial) throws IOException {
            try (CheckedInputStream input =
                    new CheckedInputStream(jar.getInputStream(entry), new CRC32());
                OutputStream output = new FileOutputStream(partial)) {
              Streams.copy(input, output);
              if (input.getChecksum().getValue() != entry.getCrc()) {
                throw new ZipException("wrong checksum");
              }
            } catch (ZipException e) {
              throw new UnsatisfiedLinkError(
                  String.format(
                      "%s in %s is damaged (%s). Download that jar again.",
                      entry.getName(), jar.getName(), e.getMessage()));
            }
          }
        };
    return Extraction.extract("nvidia-" + part, content, "lib", Collections.singletonList(file))
        .resolve(name)
        .toFile();
  }

  @Override
  @Nullable
  Version release(int wantedMajor) throws IOException {
    String properties = label == null ? "" : Streams.text(jar.getInputStream(label));
    Version version = Version.find("(?m)^version=(\\d\\d\\.\\d+)-", properties);
    return version != null ? version : super.release(wantedMajor);
  }
}
