package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which a developer runs a module, and an application ships it. */
class RunningIT {
  private static final String NATIVES = "lib/target/lib-linux-x86_64-cpu.jar";
  private static final Path CLASSES = Path.of("lib/target/classes");

  @TempDir Path folder;
  private Maven maven;

  @BeforeEach
  void create() {
    maven = SmallProject.in(folder.resolve("a project"));
  }

  @Test
  void theClassesFolderIsEnoughAndNoJarShowsIt() {
    maven.succeeds("process-classes", "-pl", "lib");
    assertThat(SmallProject.answer(maven, CLASSES)).isEqualTo("41");

    maven.edit(SmallProject.SOURCE, "41", "42");
    maven.edit(
        "lib/pom.xml",
        "</plugins>",
        "<plugin><groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId><version>3.6.4</version></plugin></plugins>");
    String extracted = "-Dcuda.loader.directory=" + folder;
    assertThat(
            maven.succeeds(
                "-q",
                "package",
                "exec:java",
                "-pl",
                "lib",
                "-Dexec.mainClass=small.Lib",
                extracted))
        .containsPattern("(?m)42$");

    assertThat(SmallProject.entries(maven.folder.resolve("lib/target/lib.jar")))
        .noneMatch(name -> name.matches(".*(build-|\\.so).*"));
    assertThat(
            maven.shell(
                "java -cp lib/target/lib.jar:" + SmallProject.LOADER + " small.Lib || true"))
        .contains("No natives jar", "<classifier>linux-x86_64-cpu</classifier>");

    Disk.delete(maven.folder.resolve(NATIVES));
    assertThat(
            maven.shell("java -cp " + CLASSES + ":" + SmallProject.LOADER + " small.Lib || true"))
        .contains("mvn process-classes")
        .doesNotContain("<dependency>");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "natives/{os}/{arch}/{variant}/{file}", "lib/{file}"})
  void theModulePathNeedsNoFlagAndJlinkMakesAnImageThatRuns(String template) {
    Disk.write(
        maven.folder.resolve("lib/src/main/java/module-info.java"),
        "module small { requires io.github.cudamaven.loader; }");
    maven.succeeds("package", "-pl", "lib", "-Dcuda.pathTemplate=" + template);
    String path = " -p lib/target/lib.jar:" + NATIVES + ":" + SmallProject.LOADER;
    String options =
        " -Dcuda.loader.directory=\"$PWD/extracted\" --enable-native-access=small -m"
            + " small/small.Lib";
    assertThat(maven.shell(Installed.tool("jdk-25/bin/java") + path + options).strip())
        .isEqualTo("41");

    if (template.startsWith("lib/")) {
      maven.shell("jar --update --module-version 1 --file " + NATIVES);
    }
    maven.shell(
        "jlink" + path + " --add-modules small,small.lib.natives.linux.x86_64.cpu --output image");
    assertThat(maven.shell("image/bin/java" + options).strip()).isEqualTo("41");
  }
}
