package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Two machines deploy one snapshot to a file repository. */
@ResourceLock(SmallProject.INSTALLED)
class SnapshotIT {
  private static final String WINDOWS = "-Dcuda.platforms=windows-x86_64";
  private static final String CARRY = "-Dcuda.carryFrom=1.0-SNAPSHOT";

  @TempDir Path folder;
  private Maven linux;
  private Maven windows;
  private String url;

  @BeforeEach
  void create() {
    Installed.program("x86_64-w64-mingw32-g++");
    SmallProject.uninstall();
    linux = SmallProject.in(folder.resolve("linux"));
    windows = SmallProject.in(folder.resolve("windows"));
    url = folder.resolve("remote").toUri().toString();
  }

  private void editBoth(String regex, String replacement) {
    List.of(linux, windows).forEach(maven -> maven.edit("lib/pom.xml", regex, replacement));
  }

  private String[] deploy(String... more) {
    return Stream.concat(
            Stream.of("deploy", "-pl", "lib", "-DaltDeploymentRepository=remote::" + url),
            Stream.of(more))
        .toArray(String[]::new);
  }

  private Path latest(String suffix) {
    List<Path> files =
        Disk.children(
            folder.resolve("remote/small/lib/1.0-SNAPSHOT"),
            name -> name.matches(".*-\\d+" + suffix));
    return files.get(files.size() - 1);
  }

  @Test
  void theSecondDeploymentIsRefusedUnlessItKeepsOrDropsTheOtherPlatform() {
    editBoth("</goals>", "<goal>assemble</goal></goals>");
    linux.succeeds(deploy());
    Path first = latest(".jar");
    assertThat(windows.fails(deploy(WINDOWS)))
        .contains("has its natives for linux-x86_64-cpu", CARRY, "=windows-x86_64-cpu");
    assertThat(latest(".jar")).isEqualTo(first);

    windows.succeeds(deploy(WINDOWS, CARRY));
    assertThat(latest("-cuda-index.json"))
        .content()
        .contains("linux-x86_64-cpu", "windows-x86_64-cpu");
    assertThat(SmallProject.answer(linux, latest(".jar"), latest("-linux-x86_64-cpu.jar")))
        .isEqualTo("41");

    linux.edit(SmallProject.SOURCE, "41", "42");
    assertThat(linux.succeeds(deploy("-Dcuda.classifiers=linux-x86_64-cpu")))
        .contains("loses windows-x86_64-cpu");
    linux.succeeds(deploy());
    assertThat(latest("-cuda-index.json"))
        .content()
        .containsPattern("\"dropped\": \\[\\s*\"windows");
  }

  @Test
  void underMainJarTheOtherPlatformIsKeptTooWithOrWithoutAnIndex() {
    editBoth(
        "<executions>",
        "<configuration><jarLayout>main-jar</jarLayout></configuration><executions>");
    linux.succeeds(deploy());
    assertThat(windows.fails(deploy(WINDOWS)))
        .contains("linux-x86_64-cpu", "Add the goal assemble");
    windows.edit("lib/pom.xml", "</goals>", "<goal>assemble</goal></goals>");
    windows.succeeds(deploy(WINDOWS, CARRY));
    assertThat(SmallProject.entries(latest(".jar"))).anyMatch(name -> name.endsWith(".dll"));
    assertThat(SmallProject.answer(linux, latest(".jar"))).isEqualTo("41");
    assertThat(linux.fails(deploy())).contains("has its natives for windows-x86_64-cpu");
  }

  @Test
  void withoutAssembleAllExecutionsOfTheBuildGoalCount() {
    editBoth(
        "<build>",
        "<distributionManagement><snapshotRepository><id>remote</id><url>"
            + url
            + "</url></snapshotRepository></distributionManagement><build>");
    windows.succeeds("deploy", "-pl", "lib", WINDOWS);
    assertThat(linux.fails("deploy", "-pl", "lib")).contains("its natives for windows-x86_64-cpu");
    linux.edit(
        "lib/pom.xml",
        "</executions>",
        "<execution><id>windows</id><goals><goal>build</goal></goals><configuration>"
            + "<platforms>windows-x86_64</platforms></configuration></execution></executions>");
    linux.succeeds("deploy", "-pl", "lib");
  }

  @Test
  void aPlatformThatTheIndexForgotFailsTheReleaseCheckAndIsStillCarried() {
    editBoth("</goals>", "<goal>assemble</goal></goals>");
    windows.succeeds(deploy(WINDOWS));
    // As if both had looked at the repository before either had written to it.
    linux.succeeds("package", "-pl", "lib");
    linux.startsMvn = true;
    linux.succeeds(
        "org.apache.maven.plugins:maven-deploy-plugin:3.2.0:deploy-file",
        "-N",
        "-Durl=" + url,
        "-DpomFile=lib/pom.xml",
        "-Dfile=lib/target/lib.jar",
        "-Dfiles=lib/target/lib-cuda-index.json,lib/target/lib-linux-x86_64-cpu.jar",
        "-Dclassifiers=cuda-index,linux-x86_64-cpu",
        "-Dtypes=json,jar");
    linux.startsMvn = windows.startsMvn;
    SmallProject.uninstall();
    linux.edit(
        "pom.xml",
        "<build>",
        "<repositories><repository><id>remote</id><url>"
            + url
            + "</url></repository></repositories><build>");
    assertThat(
            linux.fails(
                "-N", Maven.PLUGIN + "check-release", "-Dcuda.artifact=small:lib:1.0-SNAPSHOT"))
        .contains("release-missing: windows-x86_64-cpu is from another deployment");

    Stream.of("pom.xml", "lib/pom.xml", "app/pom.xml")
        .forEach(pom -> linux.edit(pom, ">1\\.0-SNAPSHOT", ">1.1-SNAPSHOT"));
    linux.succeeds("package", "-pl", "lib", "-Dcuda.platforms=none", CARRY);
    assertThat(linux.folder.resolve("lib/target/lib-windows-x86_64-cpu.jar"))
        .hasSameBinaryContentAs(latest("-windows-x86_64-cpu.jar"));
  }
}
