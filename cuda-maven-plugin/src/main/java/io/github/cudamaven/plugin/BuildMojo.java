package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.goal.BuildGoal;
import io.github.cudamaven.core.goal.GoalContext;
import io.github.cudamaven.core.project.Project;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProjectHelper;

/**
 * Builds the module's native libraries and kernels, checks what the binaries really hold, and
 * attaches a natives jar for each variant. The natives are on the class path of the module's tests.
 */
@Mojo(name = "build", defaultPhase = LifecyclePhase.PROCESS_CLASSES, threadSafe = true)
public final class BuildMojo extends CompileMojo {

  @Inject MavenProjectHelper attacher;

  @Parameter(defaultValue = "${plugin.version}", readonly = true)
  String pluginVersion;

  /**
   * Jars are attached now, not in the package phase, so that sibling modules get them in mvn test.
   */
  @Override
  void run(GoalContext context) {
    TestClassPath tests =
        TestClassPath.of(
            project,
            session.getUserProperties(),
            pluginVersion,
            pathTemplate != null || kernelPathTemplate != null);
    context.configuration().set(Option.UNPACK_FOR_TESTS, tests == TestClassPath.UNPACKED);
    context.configuration().set(Option.RESOURCES, MavenConfiguration.resources(project));
    new BuildGoal(context, module(context, Project.Scope.MAIN))
        .buildMain()
        .forEach(
            (classifier, jar) -> {
              attacher.attachArtifact(project, "jar", classifier, jar.toFile());
              tests.add(project, jar);
            });
  }
}
