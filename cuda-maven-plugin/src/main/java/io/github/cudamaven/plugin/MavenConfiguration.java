package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.Option;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Build;
import org.apache.maven.model.Resource;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.model.ToolchainModel;
import org.codehaus.plexus.configuration.PlexusConfiguration;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.jspecify.annotations.Nullable;

/** Copies what Maven put into a mojo's fields to the core's {@link Configuration}. */
final class MavenConfiguration {
  private MavenConfiguration() {}

  /** Takes each field that has the name of an {@link Option}, just as Maven fills them by name. */
  static Configuration of(Object parameters) {
    Configuration configuration = new Configuration();
    for (Class<?> type = parameters.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        Option.named(field.getName())
            .ifPresent(option -> configuration.set(option, plain(read(field, parameters))));
      }
    }
    return configuration;
  }

  private static @Nullable Object read(Field field, Object parameters) {
    try {
      return field.get(parameters);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(field + " must not be private", e);
    }
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(item -> item instanceof LibraryConfig ? of(item) : item).toList();
    }
    // Compiler options are read as raw XML, since Maven would split -Wl,-z,now at its commas.
    if (value instanceof PlexusConfiguration element) {
      return Stream.concat(Stream.of(element), Arrays.stream(element.getChildren()))
          .map(each -> each.getValue(""))
          .toList();
    }
    return value;
  }

  /** The folders of the cuda entries in toolchains.xml. */
  static List<String> toolchains(MavenSession session) {
    List<String> homes = new ArrayList<>();
    for (ToolchainModel toolchain :
        session.getRequest().getToolchains().getOrDefault("cuda", List.of())) {
      if (toolchain.getConfiguration() instanceof Xpp3Dom configuration) {
        Arrays.stream(configuration.getChildren())
            .filter(child -> child.getName().matches("(?i).*(home|root|path|dir|directory)"))
            .forEach(child -> homes.add(child.getValue()));
      }
    }
    return homes;
  }

  /** Where each folder of resources is copied to. */
  static Map<String, String> resources(MavenProject project) {
    Map<String, String> targets = new HashMap<>();
    BiConsumer<Resource, String> add =
        (resource, classes) ->
            targets.put(
                project.getBasedir().toPath().resolve(resource.getDirectory()).toString(),
                Path.of(classes)
                    .resolve(Objects.toString(resource.getTargetPath(), ""))
                    .toString());
    Build build = project.getBuild();
    project.getTestResources().forEach(each -> add.accept(each, build.getTestOutputDirectory()));
    project.getResources().forEach(each -> add.accept(each, build.getOutputDirectory()));
    return targets;
  }

  /** Whether the deploy phase, or a plugin's goal that does its job, is part of this run. */
  static boolean isDeploying(MavenSession session) {
    return goals(session).stream().anyMatch(MavenConfiguration::deploys);
  }

  static boolean deploys(String goal) {
    return !goal.contains("site")
        && goal.matches(
            "(.*:)?(deploy|publish|sign-and-deploy-file|deploy-file|full-release)(@.*)?");
  }

  static List<String> goals(MavenSession session) {
    String byDefault =
        session.getTopLevelProject() == null ? null : session.getTopLevelProject().getDefaultGoal();
    return session.getGoals().isEmpty() && byDefault != null
        ? List.of(byDefault.split("\\s+"))
        : session.getGoals();
  }
}
