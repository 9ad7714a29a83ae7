package io.github.cudamaven.plugin;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.base.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * A release that an earlier version deployed is checked, carried into a later version, and loaded.
 */
// Both releases have a com.example:stored:1.0.0, and the tests share one local repository.
@Execution(ExecutionMode.SAME_THREAD)
class StoredReleaseIT {
  private static final Path FIRST = Path.of("src/test/resources/released/068e595").toAbsolutePath();
  private static final Path SECOND = FIRST.resolveSibling("aed37e4");
  private static final List<String> LAYOUTS =
      List.of("stored", "stored-main-jar", "stored-with-classes");
  private static final List<String> VARIANTS = List.of("cpu", "cuda13");
  private static final String[] CARRY = {
    "package", "-Dcuda.platforms=none", "-Dcuda.carryFrom=1.0.0"
  };
  private static final String REACTOR =
      """
      <project xmlns="http://maven.apache.org/POM/4.0.0">
        <modelVersion>4.0.0</modelVersion>
        <groupId>com.example</groupId>
        <artifactId>layouts</artifactId>
        <version>1</version>
        <packaging>pom</packaging>
        <modules>%s</modules>
        <build><plugins><plugin>
          <groupId>io.github.cudamaven</groupId>
          <artifactId>cuda-maven-plugin</artifactId>
          <version>%s</version>
          <executions>%s</executions>
        </plugin></plugins></build>
        %s
      </project>
      """;
  private static final String CHECK =
      """
      <execution>
        <id>%1$s</id>
        <phase>package</phase>
        <goals><goal>check-release</goal></goals>
        <configuration><artifact>com.example:%1$s:1.0.0</artifact></configuration>
      </execution>
      """;

  @TempDir Path folder;

  @BeforeEach
  void forgetTheOtherRelease() {
    LAYOUTS.forEach(name -> Disk.delete(Maven.REPOSITORY.resolve("com/example/" + name)));
  }

  private static Path published(Path release, String name) {
    return release.resolve("repository/com/example/" + name + "/1.0.0");
  }

  private static String repositories(Path release) {
    return "<repositories><repository><id>stored</id><url>"
        + release.resolve("repository").toUri()
        + "</url><releases><checksumPolicy>ignore</checksumPolicy></releases></repository></repositories>";
  }

  private Maven checkOutTheNextVersion(Path release, String name) {
    Maven maven = Maven.inCopyOf(FIRST.resolve("project"), folder.resolve("checkout/" + name));
    Disk.write(
        maven.folder.resolve("pom.xml"),
        Disk.read(published(release, name).resolve(name + "-1.0.0.pom")));
    maven.edit("pom.xml", "1\\.0\\.0", "1.0.1");
    maven.edit("pom.xml", "0\\.1\\.0-SNAPSHOT", Maven.VERSION);
    maven.edit("pom.xml", "</project>", repositories(release) + "</project>");
    return maven;
  }

  /** The jars that a user of one variant depends on; the last has the natives. */
  private static List<Path> jars(Path place, String name, String version, String variant) {
    Path main = place.resolve(name + "-" + version + ".jar");
    Path natives = place.resolve(name + "-" + version + "-linux-x86_64-" + variant + ".jar");
    return switch (name) {
      case "stored-main-jar" -> List.of(main);
      case "stored-with-classes" -> List.of(natives);
      default -> List.of(main, natives);
    };
  }

  private void assertLoads(Maven maven, Path place, String name, String version) {
    assertThat(run(maven, jars(place, name, version, "cpu"), "cpu"))
        .contains("linux-x86_64-cpu 42", "__kernel void fill");
    assertThat(run(maven, jars(place, name, version, "cuda13"), "cuda13"))
        .contains("linux-x86_64-cuda13 142", "kernel of ");
  }

  private String run(Maven maven, List<Path> jars, String variant) {
    Path loader =
        Maven.REPOSITORY.resolve(
            "io/github/cudamaven/cuda-loader/%1$s/cuda-loader-%1$s.jar".formatted(Maven.VERSION));
    return maven.exec(
        maven.javaHome.resolve("bin/java"),
        "-Dcuda.variant=" + variant,
        "-Dcuda.loader.directory=" + folder.resolve("extracted"),
        "-cp",
        loader + each(jars, ":%s"),
        "stored.Main");
  }

  private static String each(List<?> items, String form) {
    return items.stream().map(form::formatted).collect(joining());
  }

  /** The published jars load, and the next version has their natives and loads too. */
  private void assertCarried(Maven maven, Path release, String name) throws IOException {
    Path target = folder.resolve("checkout/" + name + "/target");
    for (String variant : VARIANTS) {
      List<Path> then = jars(published(release, name), name, "1.0.0", variant);
      List<Path> now = jars(target, name, "1.0.1", variant);
      if (name.equals("stored")) {
        assertThat(now.get(1)).hasSameBinaryContentAs(then.get(1));
      } else {
        assertThat(natives(now.get(0), variant))
            .isNotEmpty()
            .isEqualTo(natives(then.get(0), variant));
      }
    }
    assertLoads(maven, published(release, name), name, "1.0.0");
    assertLoads(maven, target, name, "1.0.1");
  }

  /** The bytes of a variant's files, in a jar that has classes too. */
  private static Map<String, String> natives(Path jar, String variant) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : zip.stream().toList()) {
        if (!entry.isDirectory() && entry.getName().contains("linux-x86_64-" + variant + "/")) {
          files.put(
              entry.getName(), HexFormat.of().formatHex(zip.getInputStream(entry).readAllBytes()));
        }
      }
    }
    return files;
  }

  @Test
  void theFirstReleasePassesTheCheckWithTheSameReportAndIsCarriedUntilItsSourcesChange()
      throws IOException {
    Maven maven = checkOutTheNextVersion(FIRST, "stored");
    assertThat(
            maven.succeeds(
                "package",
                Maven.PLUGIN + "check-release",
                "-Dcuda.platforms=none",
                "-Dcuda.carryFrom=1.0.0",
                "-Dcuda.artifact=com.example:stored:1.0.0",
                "-Dcuda.json=report.json"))
        .contains("passes the release check")
        .containsOnlyOnce("It did not record defines");
    assertSameReport(maven.folder.resolve("report.json"));
    assertCarried(maven, FIRST, "stored");

    assertThat(
            maven.fails(
                "package",
                "-Dcuda.platforms=none",
                "-Dcuda.carryFrom=1.0.0",
                "-Dcuda.kernelFormat=ptx"))
        .contains("<kernelFormat> changed");
    maven.edit("src/main/cuda/value.c", "100", "200");
    assertThat(maven.fails(CARRY))
        .contains("release-sources", "a file in the source or include folders");
  }

  private static void assertSameReport(Path report) {
    JsonObject now = JsonParser.parseString(Disk.read(report)).getAsJsonObject();
    JsonObject then =
        JsonParser.parseString(Disk.read(FIRST.resolve("check-release.json"))).getAsJsonObject();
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
  void aPlatformIsAddedToTheFirstRelease() {
    Installed.program("aarch64-linux-gnu-g++");
    Maven maven = checkOutTheNextVersion(FIRST, "stored");
    maven.succeeds(
        "package",
        "-Dcuda.platforms=linux-aarch64",
        "-Dcuda.version=none",
        "-Dcuda.matchRelease=1.0.0",
        "-Dcuda.carryFrom=1.0.0");
    assertThat(maven.folder.resolve("target/stored-1.0.1-linux-aarch64-cpu.jar")).exists();
    assertLoads(maven, maven.folder.resolve("target"), "stored", "1.0.1");
  }

  /** Two of the POMs also set the parameters that assemble accepted and ignored then. */
  @Test
  void eachLayoutOfAed37e4IsCheckedAndCarriedByWhatItRecorded() throws IOException {
    Maven reactor = new Maven(folder.resolve("checkout"));
    Disk.write(
        reactor.folder.resolve("pom.xml"),
        REACTOR.formatted(
            each(LAYOUTS, "<module>%s</module>"),
            Maven.VERSION,
            each(LAYOUTS, CHECK),
            repositories(SECOND)));
    LAYOUTS.forEach(name -> checkOutTheNextVersion(SECOND, name));

    String log = reactor.succeeds(CARRY);
    assertThat(log).doesNotContain("release-sources");
    for (String name : LAYOUTS) {
      assertThat(log).contains(name + ":1.0.0 passes the release check");
      assertCarried(reactor, SECOND, name);
      reactor.edit(name + "/pom.xml", "<BASE>40", "<BASE>41");
    }

    String refusals =
        reactor.fails(
            "package", "--fail-at-end", "-Dcuda.platforms=none", "-Dcuda.carryFrom=1.0.0");
    for (String name : LAYOUTS) {
      assertThat(refusals)
          .containsPattern("on project " + name + ": (?s:(?!on project).)*?<defines> BASE changed");
    }
  }
}
