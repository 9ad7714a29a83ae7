package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.goal.JarWithClasses;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.release.ReleaseIndex;
import java.io.File;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.ExecutionListener;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/**
 * Makes a jar of the layout with-classes from the main jar, as soon as another plugin has written
 * that. The build goal runs long before, and a goal cannot add a step to a build that has begun.
 */
final class MainJarListener implements InvocationHandler {
  private final @Nullable ExecutionListener next;
  private final MavenProject project;
  private final Project module;
  private final Artifact attached;
  private final Path draft;
  private final Consumer<String> log;
  private String mainJarStamp = "";
  private String ownStamp;

  private MainJarListener(
      @Nullable ExecutionListener next,
      MavenProject project,
      Project module,
      Artifact attached,
      Consumer<String> log) {
    this.next = next;
    this.project = project;
    this.module = module;
    this.attached = attached;
    this.log = log;
    draft = attached.getFile().toPath();
    ownStamp = stamp(attached.getFile());
  }

  static void add(
      MavenExecutionRequest request,
      MavenProject project,
      Project module,
      Artifact attached,
      Consumer<String> log) {
    synchronized (request) {
      request.setExecutionListener(
          (ExecutionListener)
              Proxy.newProxyInstance(
                  ExecutionListener.class.getClassLoader(),
                  new Class<?>[] {ExecutionListener.class},
                  new MainJarListener(
                      request.getExecutionListener(), project, module, attached, log)));
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("mojoSucceeded")
        && project.equals(((ExecutionEvent) arguments[0]).getProject())) {
      follow(project.getArtifact().getFile());
    }
    try {
      return next == null ? null : method.invoke(next, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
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
