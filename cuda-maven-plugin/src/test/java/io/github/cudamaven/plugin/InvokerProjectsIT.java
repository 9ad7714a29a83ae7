package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.binary.Archive;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Builds the projects in src/it, as their invoker.properties say. Each line of a project's
 * expected.txt is a pattern that must occur, or after "! " must not, in its log or in the list of
 * its jars' entries.
 */
@Execution(ExecutionMode.CONCURRENT)
class InvokerProjectsIT {
  private static final Path PROJECTS = Maven.CHECKOUT.resolve("src/it");

  static Stream<String> projects() {
    return Disk.children(PROJECTS).stream()
        .filter(Files::isDirectory)
        .map(Disk::name)
        .filter(name -> !name.equals("kotlin"));
  }

  /** Runs each list of goals in turn, and returns all the logs. */
  private static String build(Maven maven) throws IOException {
    Properties invoker = new Properties();
    invoker.load(new StringReader(Disk.read(maven.folder.resolve("invoker.properties"))));
    boolean fails = "failure".equals(invoker.getProperty("invoker.buildResult"));
    StringBuilder logs = new StringBuilder();
    for (String key : new TreeSet<>(invoker.stringPropertyNames())) {
      if (key.startsWith("invoker.goals")) {
        String[] goals =
            (invoker.getProperty(key) + " -Dmaven.plugin.validation=verbose").split(" ");
        logs.append(fails ? maven.fails(goals) : maven.succeeds(goals));
      }
    }
    assertThat(logs).isNotEmpty();
    return logs.toString();
  }

  @ParameterizedTest
  @MethodSource("projects")
  void endsAsExpected(String name, @TempDir Path project) throws IOException {
    Maven maven = Maven.inCopyOf(PROJECTS.resolve(name), project);
    maven.edit("pom.xml", "@project.version@", Maven.VERSION);
    Disk.read(project.resolve("needs.txt")).lines().forEach(Installed::program);
    StringBuilder seen = new StringBuilder(build(maven));
    for (Path jar : Disk.children(project.resolve("target"), file -> file.endsWith(".jar"))) {
      try (Archive archive = Archive.open(jar)) {
        archive
            .names()
            .forEach(entry -> seen.append("jar entry " + Disk.name(jar) + " " + entry + "\n"));
      }
    }
    // Maven's plugin validation lists each plugin that has issues.
    assertThat(seen).doesNotContain("* io.github.cudamaven:cuda-maven-plugin");
    for (String line : Disk.read(project.resolve("expected.txt")).lines().toList()) {
      if (line.startsWith("! ")) {
        assertThat(seen).doesNotContainPattern(line.substring(2));
      } else {
        assertThat(seen).containsPattern(line);
      }
    }
  }

  /** Kotlin's compiler is slow to start. */
  @Test
  @Tag("slow")
  void soDoesTheOneInKotlin(@TempDir Path project) throws IOException {
    endsAsExpected("kotlin", project);
  }
}
