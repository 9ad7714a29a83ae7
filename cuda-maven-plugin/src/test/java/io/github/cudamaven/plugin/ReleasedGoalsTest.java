package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A POM or a command that was written for an earlier release keeps its meaning. */
class ReleasedGoalsTest {
  /** They were accepted and ignored. StoredReleaseIT builds a POM that still sets them. */
  private static final String DROPPED =
      "assemble (archiveUrl|cacheDirectory|cudaHome|cudaVersion|hostCompiler|provision|toolkits)"
          + " .*";

  @ParameterizedTest
  @ValueSource(strings = {"068e595", "aed37e4"})
  void everyReleasedGoalParameterPropertyAndDefaultIsStillThere(String release) throws Exception {
    PluginDescriptor plugin = new PluginDescriptor();
    List<String> now = new ArrayList<>();
    plugin.phases.forEach((goal, phase) -> now.add((goal + " phase " + phase).strip()));
    for (PluginDescriptor.Entry each : plugin.parameters) {
      now.add(
          String.join(
              " ",
              each.goal(),
              each.name(),
              each.type(),
              "property=" + each.property(),
              "default=" + each.byDefault()));
    }
    // A switch is declared as text, which takes every value that a boolean does.
    now.addAll(
        now.stream()
            .filter(line -> line.endsWith("default=false"))
            .map(line -> line.replace("java.lang.String", "boolean"))
            .toList());
    for (Field field : LibraryConfig.class.getDeclaredFields()) {
      now.add("<library> " + field.getName() + " " + field.getType().getName());
    }
    List<String> released =
        Files.readAllLines(Path.of("src/test/resources/released", release, "goals.txt"));
    assertThat(now).containsAll(released.stream().filter(line -> !line.matches(DROPPED)).toList());
  }
}
