package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A release that an earlier version deployed is checked, carried into a later version, and loaded.
 */
class StoredReleaseIT {
  private static final Path RELEASED =
      Path.of("src/test/resources/released/068e595").toAbsolutePath();
  private static final Path PUBLISHED = RELEASED.resolve("repository/com/example/stored/1.0.0");
  private static final List<String> CLASSIFIERS =
      List.of("linux-x86_64-cpu", "linux-x86_64-cuda13");

  @TempDir Path folder;
  private Maven maven;

  @BeforeEach
  void checkOutTheNextVersion() {
    Disk.delete(Maven.REPOSITORY.resolve("com/example/stored"));
    maven = Maven.inCopyOf(RELEASED.resolve("project"), folder.resolve("checkout"));
    maven.edit("pom.xml", "1\\.0\\.0", "1.0.1");
    maven.edit("pom.xml", "0\\.1\\.0-SNAPSHOT", Maven.VERSION);
    maven.edit(
        "pom.xml",
        "</project>",
        "<repositories><repository><id>stored</id><url>"
            + RELEASED.resolve("repository").toUri()
            + "</url><releases><checksumPolicy>ignore</checksumPolicy></releases></repository></repositories></project>");
  }

  /** Runs each variant with the released loader and with this one. */
  private void assertLoads(Path jars) {
    Path current =
        Maven.REPOSITORY.resolve(
            "io/github/cudamaven/cuda-loader/%1$s/cuda-loader-%1$s.jar".formatted(Maven.VERSION));
    for (Path loader : List.of(RELEASED.resolve("cuda-loader.jar"), current)) {
      assertThat(run(loader, jars, "cpu")).contains("linux-x86_64-cpu 42", "__kernel void fill");
      assertThat(run(loader, jars, "cuda13")).contains("linux-x86_64-cuda13 142", "kernel of ");
    }
  }

  private String run(Path loader, Path jars, String variant) {
    return maven.exec(
        maven.javaHome.resolve("bin/java"),
        "-Dcuda.variant=" + variant,
        "-Dcuda.loader.directory=" + folder.resolve("extracted"),
        "-cp",
        loader + ":" + jars + "/*",
        "stored.Main");
  }

  @Test
  void itLoadsAndPassesTheReleaseCheckWithTheSameReport() {
    assertLoads(PUBLISHED);
    assertThat(
            maven.succeeds(
                Maven.PLUGIN + "check-release",
                "-Dcuda.artifact=com.example:stored:1.0.0",
                "-Dcuda.json=report.json"))
        .contains("passes the release check");
    JsonObject now =
        JsonParser.parseString(Disk.read(maven.folder.resolve("report.json"))).getAsJsonObject();
    JsonObject then =
        JsonParser.parseString(Disk.read(RELEASED.resolve("check-release.json"))).getAsJsonObject();
    // Overlapping GPU ranges were listed apart then: 8.x, and 8.0 and later.
    then.getAsJsonArray("binaries").forEach(binary -> binary.getAsJsonObject().remove("gpus"));
    assertThat(now.get("findings")).isEqualTo(then.get("findings"));
    assertThat(now.getAsJsonArray("binaries"))
        .zipSatisfy(
            then.getAsJsonArray("binaries"),
            (binary, released) ->
                assertThat(binary.getAsJsonObject().asMap())
                    .containsAllEntriesOf(released.getAsJsonObject().asMap()));
  }

  @Test
  void itIsCarriedByteForByteUntilItsSourcesChange() {
    String[] carry = {"package", "-Dcuda.platforms=none", "-Dcuda.carryFrom=1.0.0"};
    assertThat(maven.succeeds(carry)).containsOnlyOnce("It did not record defines");
    for (String classifier : CLASSIFIERS) {
      assertThat(maven.folder.resolve("target/stored-1.0.1-" + classifier + ".jar"))
          .hasSameBinaryContentAs(PUBLISHED.resolve("stored-1.0.0-" + classifier + ".jar"));
    }
    assertLoads(maven.folder.resolve("target"));
    assertThat(
            maven.fails(
                "package",
                "-Dcuda.platforms=none",
                "-Dcuda.carryFrom=1.0.0",
                "-Dcuda.kernelFormat=ptx"))
        .contains("<kernelFormat> changed");
    maven.edit("src/main/cuda/value.c", "100", "200");
    assertThat(maven.fails(carry))
        .contains("release-sources", "a file in the source or include folders");
  }

  @Test
  void theReleaseOfAed37e4IsCheckedByWhatItRecorded() {
    Path published = RELEASED.resolveSibling("aed37e4").resolve(RELEASED.relativize(PUBLISHED));
    maven.edit("pom.xml", "released/068e595", "released/aed37e4");
    assertLoads(published);
    assertThat(
            maven.succeeds(
                Maven.PLUGIN + "check-release", "-Dcuda.artifact=com.example:stored:1.0.0"))
        .contains("passes the release check");
    String[] carry = {"package", "-Dcuda.platforms=none", "-Dcuda.carryFrom=1.0.0"};
    assertThat(maven.succeeds(carry)).doesNotContain("release-sources");
    for (String classifier : CLASSIFIERS) {
      assertThat(maven.folder.resolve("target/stored-1.0.1-" + classifier + ".jar"))
          .hasSameBinaryContentAs(published.resolve("stored-1.0.0-" + classifier + ".jar"));
    }
    assertLoads(maven.folder.resolve("target"));
    maven.edit("pom.xml", "<BASE>40", "<BASE>41");
    assertThat(maven.fails(carry)).contains("<defines> BASE changed");
  }

  @Test
  void aPlatformIsAddedToIt() {
    Installed.program("aarch64-linux-gnu-g++");
    maven.succeeds(
        "package",
        "-Dcuda.platforms=linux-aarch64",
        "-Dcuda.version=none",
        "-Dcuda.matchRelease=1.0.0",
        "-Dcuda.carryFrom=1.0.0");
    assertThat(maven.folder.resolve("target/stored-1.0.1-linux-aarch64-cpu.jar")).exists();
    assertLoads(maven.folder.resolve("target"));
  }

  @Test
  void jarsThatAreBuiltTodayLoadWithTheReleasedLoader() {
    maven.succeeds(
        "package", "-Dcuda.version=13,none", "-Dcuda.architectures=80", Maven.toolkits("13.0"));
    assertLoads(maven.folder.resolve("target"));
  }
}
