package io.github.cudamaven.core.project;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An artifact in a Maven repository. The classifier may be empty. */
public record Coordinates(
    String groupId, String artifactId, String version, String classifier, String extension) {
  /**
   * Reads group:artifact:version[:classifier], or Maven's longer form with :jar before the
   * classifier.
   */
  public static Optional<Coordinates> parse(String text) {
    Matcher match =
        Pattern.compile("([\\w.-]+):([\\w.-]+):([\\w.+-]+?)(?::jar)?(?::([\\w.+-]+))?")
            .matcher(text.replaceAll("\\s", ""));
    if (!match.matches()) {
      return Optional.empty();
    }
    Coordinates main = of(match.group(1), match.group(2), match.group(3));
    return Optional.of(main.with(Objects.toString(match.group(4), ""), "jar"));
  }

  public static Coordinates of(String groupId, String artifactId, String version) {
    return new Coordinates(groupId, artifactId, version, "", "jar");
  }

  public Coordinates at(String otherVersion) {
    return new Coordinates(groupId, artifactId, otherVersion, classifier, extension);
  }

  public boolean isSnapshot() {
    return version.endsWith("-SNAPSHOT");
  }

  /** Returns group:artifact. */
  public String module() {
    return groupId + ":" + artifactId;
  }

  public Coordinates with(String otherClassifier, String otherExtension) {
    return new Coordinates(groupId, artifactId, version, otherClassifier, otherExtension);
  }

  @Override
  public String toString() {
    return module() + ":" + version + (classifier.isEmpty() ? "" : ":" + classifier);
  }
}
