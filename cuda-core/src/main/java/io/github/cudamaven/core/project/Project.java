package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.loader.format.Layout;
import java.nio.file.Path;
import java.time.Instant;

/**
 * A Maven module, for its main code or for its tests.
 *
 * @param root the top of the checkout: paths inside it are passed to compilers as relative ones
 * @param classes the class files whose native methods are being implemented
 * @param timestamp for jar entries
 */
public record Project(
    String groupId,
    String artifactId,
    String version,
    String finalName,
    Path basedir,
    Path root,
    Path buildFolder,
    Path classes,
    Path testClasses,
    boolean test,
    Instant timestamp) {
  public Path workFolder() {
    return buildFolder.resolve(test ? "cuda/test" : "cuda");
  }

  public Path jniHeaders() {
    return workFolder().resolve("jni");
  }

  /** Its folder in jars. */
  public String jarFolder() {
    return Layout.module(groupId, artifactId, test);
  }

  public Path jar(String classifier) {
    return (test ? workFolder() : buildFolder).resolve(finalName + "-" + classifier + ".jar");
  }

  /** Whether a file belongs to the checkout, and not to the system or to a build. */
  public boolean owns(Path path) {
    return path.startsWith(root) && !path.startsWith(buildFolder);
  }

  /** How a path is written on command lines. */
  public String argument(Path path) {
    String text =
        Disk.portable(
            path.startsWith(root) || path.startsWith(buildFolder)
                ? basedir.relativize(path)
                : path);
    return text.isEmpty() ? "." : text.startsWith("-") || text.startsWith("@") ? "./" + text : text;
  }

  public Path resolve(String typed) {
    return basedir.resolve(UserInput.unquoted(typed).replace('\\', '/')).normalize();
  }
}
