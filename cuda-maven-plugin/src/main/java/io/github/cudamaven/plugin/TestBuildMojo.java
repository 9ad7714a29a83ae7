package io.github.cudamaven.plugin;

import io.github.cudamaven.core.goal.BuildGoal;
import io.github.cudamaven.core.goal.GoalContext;
import io.github.cudamaven.core.project.Project;
import java.util.List;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/**
 * Builds the libraries and kernels in src/test/cuda and src/test/kernels for the module's tests. It
 * attaches nothing.
 */
@Mojo(name = "test-build", defaultPhase = LifecyclePhase.PROCESS_TEST_CLASSES, threadSafe = true)
public final class TestBuildMojo extends CompileMojo {
  /** Several test libraries in place of the one, written as for libraries. */
  @Parameter @Nullable List<LibraryConfig> testLibraries;

  /** Skips compiling native code for tests, as it does Java tests. */
  @Parameter(property = "maven.test.skip", defaultValue = "false")
  boolean skipTestBuild;

  @Override
  void run(GoalContext context) {
    if (skipTestBuild) {
      getLog().info("Skipped, as tests are not compiled");
    } else {
      Project module = module(context, Project.Scope.TEST);
      new Placement(context, module, MavenConfiguration.resources(project))
          .placeTests(new BuildGoal(context, module).buildTests());
    }
  }
}
