package io.github.cudamaven.plugin;

import io.github.cudamaven.core.goal.GoalContext;
import io.github.cudamaven.core.goal.ReportGoals;
import java.util.List;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/**
 * Checks a published release, anyone's, as a whole. It reports every finding, and fails if one is
 * an error.
 */
@Mojo(name = "check-release", requiresProject = false, aggregator = true, threadSafe = true)
public final class CheckReleaseMojo extends ReportMojo {
  /** The classifiers that the release must have. The default is those in its index. */
  @Parameter(property = "cuda.classifiers")
  @Nullable List<String> classifiers;

  /** The largest that one natives jar may be, such as 500MB. The default is no limit. */
  @Parameter(property = "cuda.maxJarSize")
  @Nullable String maxJarSize;

  @Override
  void run(GoalContext context) {
    new ReportGoals(context).checkRelease();
  }
}
