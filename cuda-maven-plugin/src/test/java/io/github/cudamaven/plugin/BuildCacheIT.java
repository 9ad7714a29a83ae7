package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the real maven-build-cache-extension, a build is never green with an old jar. */
class BuildCacheIT {
  private static final String LINE = "<maven.build.cache.enabled>false</maven.build.cache.enabled>";
  private static final String EXTENSION =
      """
      <extensions><extension>
        <groupId>org.apache.maven.extensions</groupId>
        <artifactId>maven-build-cache-extension</artifactId>
        <version>1.2.0</version>
      </extension></extensions>
      """;

  @TempDir Path folder;
  private Maven maven;

  @BeforeEach
  void create() {
    maven = SmallProject.in(folder);
    maven.home = Installed.tool("apache-maven-3.9.16");
    Disk.write(
        folder.resolve(".mvn/maven.config"),
        "-Dmaven.build.cache.location=" + folder.resolve("cache"));
  }

  private void addLine(String module) {
    maven.edit(
        module + "/pom.xml",
        "<dependencies>",
        "<properties>" + LINE + "</properties><dependencies>");
  }

  @Test
  void theBuildFailsUntilTheModuleAndThoseThatDependOnItHaveTheLine() {
    Disk.write(folder.resolve(".mvn/extensions.xml"), EXTENSION);
    assertThat(maven.fails("package")).contains(LINE, "lib/pom.xml", "app/pom.xml");
    addLine("lib");
    assertThat(maven.fails("package")).contains(LINE, "app/pom.xml");
    addLine("app");
    maven.succeeds("package");
    maven.edit(SmallProject.SOURCE, "41", "42");
    maven.succeeds("package");
    assertThat(SmallProject.answer(maven, Path.of("app/target/shaded.jar"))).isEqualTo("42");
    maven.edit(SmallProject.SOURCE, "42", "broken");
    assertThat(maven.fails("package")).contains("answer.c failed");
  }

  @Test
  void anEntryThatWasSavedEarlierIsRefusedToo() {
    maven.edit("pom.xml", "<build>", "<build>" + EXTENSION);
    maven.succeeds("package", "-pl", "lib", "-Dcuda.skip");
    assertThat(maven.fails("package", "-pl", "lib"))
        .contains("Found cached build, restoring small:lib", LINE);
  }

  @Test
  void anExtensionThatIsTurnedOffNeedsNoLine() {
    Disk.write(folder.resolve(".mvn/extensions.xml"), EXTENSION);
    maven.succeeds("package", "-pl", "lib", "-Dmaven.build.cache.enabled=false");
    Disk.write(
        folder.resolve(".mvn/maven-build-cache-config.xml"),
        "<cache><configuration><enabled>false</enabled></configuration></cache>");
    maven.succeeds("package", "-pl", "lib");
  }
}
