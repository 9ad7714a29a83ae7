package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.goal.JarWithClasses;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.release.ReleaseIndex;
import java.io.File;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/**
 * Makes a jar of the layout with-classes from the main jar, as soon as another plugin has written
 * that. The build goal runs long before, and a goal cannot add a step to a build that has begun.
 */
final class MainJarListener implements Consumer<ExecutionEvent> {
  private final MavenProject project;
  private final Project module;
  private final Artifact attached;
  private final Path draft;
  private final Consumer<String> log;
  private String mainJarStamp = "";
  private String ownStamp;

  MainJarListener(MavenProject project, Project module, Artifact attached, Consumer<String> log) {

    this.project = project;
    this.module = module;
    this.attached = attached;
    this.log = log;
    draft = attached.getFile().toPath();
    ownStamp = stamp(attached.getFile());
  }

  @Override
  public void accept(ExecutionEvent event) {
    if (event.getType() == ExecutionEvent.Type.MojoSucceeded
        && project.equals(event.getProject())) {
      follow(project.getArtifact().getFile());
    }
  }

  private void follow(@Nullable File mainJar) {
    if (mainJar != null && mainJar.isFile() && !stamp(mainJar).equals(mainJarStamp) && isOurs()) {
      mainJarStamp = stamp(mainJar);
      Path jar = JarWithClasses.finish(module, draft, mainJar.toPath());
      attached.setFile(jar.toFile());
      ownStamp = stamp(jar.toFile());
      log.accept(jar.getFileName() + " has the entries of " + mainJar.getName());
    }
  }

  /** A jar that has been signed, or listed in an index, must stay as it is. */
  private boolean isOurs() {
    return stamp(attached.getFile()).equals(ownStamp)
        && project.getAttachedArtifacts().stream()
            .noneMatch(each -> ReleaseIndex.CLASSIFIER.equals(each.getClassifier()));
  }

  private static String stamp(File file) {
    return Stamp.of(file.toPath()).text();
  }
}
