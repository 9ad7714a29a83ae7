package io.github.cudamaven.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.binary.Archive;
import java.io.BufferedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Makes and lists jars. */
public final class Jars {
  private Jars() {}

  /**
   * Packs libraries as org.bytedeco's cuda-redist jars have them. Each keeps the name that it is
   * given by, although that may be a link.
   */
  public static Path redist(Path jar, String platform, String version, Path... libraries) {
    Disk.replace(
        jar,
        temporary -> {
          try (ZipOutputStream zip =
              new ZipOutputStream(
                  new BufferedOutputStream(Files.newOutputStream(temporary), 1 << 16))) {
            zip.setLevel(0);
            zip.putNextEntry(
                new ZipEntry("META-INF/maven/org.bytedeco/cuda-redist/pom.properties"));
            zip.write(("version=" + version + "\n").getBytes(UTF_8));
            for (Path library : libraries) {
              zip.putNextEntry(
                  new ZipEntry("org/bytedeco/cuda/" + platform + "/" + library.getFileName()));
              Files.copy(library, zip);
            }
          }
        });
    return jar;
  }

  /** The files in a jar, apart from its own manifest. */
  public static List<String> entries(Path jar) {
    try (Archive archive = Archive.open(jar)) {
      return archive.names().stream().filter(name -> !name.equals("META-INF/MANIFEST.MF")).toList();
    }
  }

  /** Packs a folder as the jar plugin would. */
  public static Path pack(Path jar, Path folder) {
    String[] arguments = {"cf", jar.toString(), "-C", folder.toString(), "."};
    assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments))
        .isZero();
    return jar;
  }
}
