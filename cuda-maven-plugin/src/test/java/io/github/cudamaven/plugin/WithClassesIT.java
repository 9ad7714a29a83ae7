package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Stamp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Under with-classes, a natives jar holds what the main jar holds. */
@ResourceLock(SmallProject.INSTALLED)
class WithClassesIT {
  private static final String LAYOUT = "-Dcuda.jarLayout=with-classes";

  @TempDir Path folder;
  private Maven maven;
  private Path jar;

  @BeforeEach
  void create() {
    SmallProject.uninstall();
    maven = SmallProject.in(folder);
    jar = folder.resolve("lib/target/lib-linux-x86_64-cpu.jar");
  }

  private void addPlugin(String plugin) {
    maven.edit("lib/pom.xml", "</plugins>", "<plugin>" + plugin + "</plugin></plugins>");
  }

  @Test
  void whatTheJarPluginExcludesIsNeitherInstalledNorGivenToOtherModules() throws IOException {
    Disk.write(folder.resolve("lib/src/main/resources/dev.properties"), "password=local");
    Disk.write(folder.resolve("lib/src/main/resources/app.properties"), "");
    Disk.write(folder.resolve("lib/target/classes/.DS_Store"), "");
    addPlugin(
        """
        <artifactId>maven-jar-plugin</artifactId>
        <configuration><excludes><exclude>dev.*</exclude></excludes>
          <archive><manifestEntries><Team>gpu</Team></manifestEntries></archive></configuration>
        """);
    maven.succeeds("test", LAYOUT);
    maven.succeeds("install", LAYOUT, "-T2");
    Path installed =
        Maven.REPOSITORY.resolve("small/lib/1.0-SNAPSHOT/lib-1.0-SNAPSHOT-linux-x86_64-cpu.jar");
    assertThat(installed).hasSameBinaryContentAs(jar);
    assertThat(SmallProject.entries(jar))
        .filteredOn(name -> !name.contains("/linux-x86_64-cpu/"))
        .containsExactlyElementsOf(SmallProject.entries(folder.resolve("lib/target/lib.jar")))
        .contains("app.properties")
        .doesNotContain("dev.properties", ".DS_Store");
    try (JarFile file = new JarFile(jar.toFile())) {
      assertThat(file.getManifest().getMainAttributes().getValue("Team")).isEqualTo("gpu");
    }
    assertThat(SmallProject.entries(folder.resolve("app/target/shaded.jar")))
        .contains("app.properties")
        .doesNotContain("dev.properties");
    assertThat(SmallProject.answer(maven, jar)).isEqualTo("41");

    maven.edit("lib/pom.xml", "</goals>", "<goal>assemble</goal></goals>");
    maven.succeeds("package", LAYOUT, "-pl", "lib");
    assertThat(SmallProject.entries(jar))
        .contains("app.properties")
        .doesNotContain("dev.properties");
    String stamp = Stamp.of(jar).text();
    maven.succeeds("package", LAYOUT, "-pl", "lib");
    assertThat(Stamp.of(jar).text()).isEqualTo(stamp);
  }

  @Test
  void whatALaterPluginAddsToTheMainJarIsThereToo() {
    addPlugin(
        """
        <artifactId>maven-shade-plugin</artifactId><version>3.6.2</version>
        <executions><execution><goals><goal>shade</goal></goals></execution></executions>
        """);
    maven.succeeds("package", LAYOUT, "-pl", "lib");
    assertThat(SmallProject.entries(jar)).contains("io/github/cudamaven/loader/CudaLoader.class");
  }

  @Test
  void aModuleWithNoMainJarIsRefused() {
    maven.edit("lib/pom.xml", "<dependencies>", "<packaging>pom</packaging><dependencies>");
    assertThat(maven.fails("package", LAYOUT, "-pl", "lib"))
        .contains("the packaging pom makes none");
  }
}
