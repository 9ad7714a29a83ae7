package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a release is tied to does not depend on where Maven starts, or on the system's profile. */
class ReleaseIdentityIT {
  private static final String PLUGIN_VERSIONS =
      """
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.6.1</version></plugin>
      <plugin><artifactId>maven-jar-plugin</artifactId><version>3.5.1</version></plugin>
      <plugin><artifactId>maven-deploy-plugin</artifactId><version>3.2.0</version></plugin>
      <plugin><artifactId>maven-install-plugin</artifactId><version>3.2.0</version></plugin>
      """;
  private static final String BOTH_GOALS =
      "<execution><goals><goal>build</goal><goal>assemble</goal></goals></execution>";

  @TempDir Path folder;
  private Maven module;

  private void create(String configuration, String executions, String more) {
    Installed.program("g++");
    Disk.delete(Maven.REPOSITORY.resolve("com/example/identity"));
    module = new Maven(folder.resolve("checkout/module"));
    Disk.write(
        module.folder.resolve("src/main/cuda/x.c"),
        "#include \"../../../../a/include/config.h\"\n#include <config.h>\nint x = A + B;\n");
    Disk.write(folder.resolve("checkout/a/include/config.h"), "#define A 1\n");
    Disk.write(folder.resolve("checkout/b/include/config.h"), "#define B 1\n");
    Disk.write(
        module.folder.resolve("pom.xml"),
        """
        <project><modelVersion>4.0.0</modelVersion>
        <groupId>com.example</groupId><artifactId>identity</artifactId><version>1.0</version>
        <properties><cuda.version>none</cuda.version><n>1</n></properties>
        <repositories><repository><id>remote</id><url>%s</url></repository></repositories>
        <build><plugins>%s<plugin><groupId>io.github.cudamaven</groupId><artifactId>cuda-maven-plugin</artifactId><version>%s</version>
        <configuration><includeDirectories>../b/include,${project.basedir}/../a/include</includeDirectories>%s</configuration>
        <executions>%s</executions></plugin></plugins></build>%s</project>
        """
            .formatted(
                folder.resolve("remote").toUri(),
                PLUGIN_VERSIONS,
                Maven.VERSION,
                configuration,
                executions,
                more));
  }

  private void deploy(Maven from, String... options) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "deploy",
                "-Dmaven.install.skip",
                "-DaltDeploymentRepository=remote::" + folder.resolve("remote").toUri()));
    command.addAll(List.of(options));
    from.succeeds(command.toArray(String[]::new));
    module.edit("pom.xml", "<version>1.0<", "<version>1.1<");
  }

  private static String[] carry(String option) {
    return new String[] {"package", "-Dcuda.platforms=none", "-Dcuda.carryFrom=1.0", option};
  }

  private String digest() {
    return Disk.read(
            module.folder.resolve(
                "target/classes/META-INF/cuda/com.example/identity/module.properties"))
        .replaceAll("(?s).*sourceDigest=(\\w+).*", "$1");
  }

  @Test
  void foldersBesideTheModuleCountWhereverMavenStarts() {
    create("", BOTH_GOALS, "");
    module.succeeds("process-classes");
    String fromModule = digest();
    Disk.write(
        folder.resolve("checkout/pom.xml"),
        "<project><modelVersion>4.0.0</modelVersion><groupId>com.example</groupId><artifactId>top</artifactId><version>1</version><packaging>pom</packaging><modules><module>module</module></modules></project>");
    deploy(new Maven(folder.resolve("checkout")), "-pl", "module");
    assertThat(digest()).hasSize(64).isEqualTo(fromModule);
    Disk.write(folder.resolve("checkout/a/include/config.h"), "#define A 2\n");
    Disk.write(folder.resolve("checkout/b/include/config.h"), "#define B 2\n");
    assertThat(module.fails(carry("-U")))
        .contains("../a/include/config.h changed", "../b/include/config.h changed");
  }

  @Test
  void aVariableInAnOptionThatAlsoDiffersByProfileCounts() {
    Installed.program("x86_64-w64-mingw32-g++");
    create(
        "<compilerOptions>${flags} -DN=${env.TILE}</compilerOptions>",
        BOTH_GOALS,
        """
        <profiles>
        <profile><id>linux</id><activation><os><family>unix</family></os></activation><properties><flags>-O2</flags></properties></profile>
        <profile><id>windows</id><properties><flags>-mwindows</flags></properties></profile>
        </profiles>
        """);
    module.environment.put("TILE", "1");
    deploy(module, "-Pwindows,!linux", "-Dcuda.platforms=windows-x86_64");
    module.succeeds(carry("-U"));
    module.environment.put("TILE", "2");
    assertThat(module.fails(carry("-U"))).contains("<compilerOptions> ${env.TILE} changed");
  }

  @Test
  void anOptionThatAProfileSetsForAnotherSystemIsNoDifferenceUntilItIsEdited() {
    Installed.program("x86_64-w64-mingw32-g++");
    create(
        "<compilerOptions>${flags} -DN=${n}</compilerOptions>",
        BOTH_GOALS,
        """
        <profiles>
        <profile><id>linux</id><activation><os><family>unix</family></os></activation><properties><flags>-O2</flags></properties></profile>
        <profile><id>windows</id><activation><os><family>windows</family></os></activation><properties><flags>-mwindows</flags></properties></profile>
        </profiles>
        """);
    deploy(module, "-Pwindows,!linux", "-Dcuda.platforms=windows-x86_64");
    String onWindows = digest();
    assertThat(module.succeeds(carry("-U"))).doesNotContain("release-sources");
    assertThat(digest()).isEqualTo(onWindows);
    assertThat(module.fails(carry("-Dn=2"))).contains("<compilerOptions> changed");
    module.edit("pom.xml", "-mwindows", "-mconsole");
    assertThat(module.fails(carry("-U"))).contains("<compilerOptions> changed");
  }

  @Test
  void anOptionThatUsesTheCudaVersionMayDifferBetweenJobs() {
    create("<defines><FOR>${cuda.version}</FOR></defines>", BOTH_GOALS, "");
    deploy(module, "-Dcuda.version=cpu");
    assertThat(module.succeeds(carry("-U"))).doesNotContain("release-sources");
  }

  @Test
  void eachJarIsComparedWithTheExecutionThatBuildsIt() {
    create(
        "",
        "<execution><id>natives</id><goals><goal>build</goal></goals><configuration><defines><N>${n}</N></defines></configuration></execution><execution><goals><goal>assemble</goal></goals></execution>",
        "");
    deploy(module);
    module.succeeds(carry("-Dn=1"));
    assertThat(module.fails(carry("-Dn=2"))).contains("<defines> N changed");
  }

  @Test
  void anOfflineRunThatHasOnlySomeJarsIsRefused() {
    create("", BOTH_GOALS, "");
    deploy(module);
    module.succeeds(carry("-U"));
    Disk.delete(Maven.REPOSITORY.resolve("com/example/identity/1.0/identity-1.0-cuda-index.json"));
    assertThat(module.fails(carry("--offline")))
        .contains("release-missing", "the build is offline");
  }

  /** Gives the module a local repository in which the plugin's own jars are copies. */
  private void copyThePlugin() {
    module.repository = folder.resolve("repository");
    Maven.inCopyOf(Maven.REPOSITORY.resolve("io/github"), module.repository.resolve("io/github"));
  }

  @Test
  void anotherBuildOfThePluginAuditsAgain() {
    create("", BOTH_GOALS, "");
    copyThePlugin();
    module.succeeds("process-classes");
    assertThat(module.succeeds("process-classes", "-X")).doesNotContain("The audit took");
    Path core =
        module.repository.resolve(
            "io/github/cudamaven/cuda-core/%1$s/cuda-core-%1$s.jar".formatted(Maven.VERSION));
    assertThat(core.toFile().setLastModified(System.currentTimeMillis())).isTrue();
    assertThat(module.succeeds("process-classes", "-X")).contains("The audit took");
  }
}
