package io.github.cudamaven.plugin;

import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.release.Inspection;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/**
 * Checks a published release, anyone's, as a whole. It reports every finding, and fails if one is
 * an error.
 */
@Mojo(name = "check-release", requiresProject = false, aggregator = true, threadSafe = true)
public final class CheckReleaseMojo extends ReportMojo {
  /** The classifiers that the release must have. The default is those in its index. */
  @Parameter(property = "cuda.classifiers")
  private @Nullable List<String> classifiers;

  /** The largest that one natives jar may be, such as 500MB. The default is no limit. */
  @Parameter(property = "cuda.maxJarSize")
  private @Nullable String maxJarSize;

  @Inject
  public CheckReleaseMojo(RepositorySystem repositories) {
    super(repositories);
  }

  @Override
  void run() {
    Inspection inspection = inspection(maxJarSize);
    Findings findings = new Findings(inspection.policy());
    writeJson(json, inspection.checkRelease(artifact(), UserInput.words(classifiers), findings));
    findings.enforce(log(), artifact() + " fails the release check:");
    getLog().info(artifact() + " passes the release check");
  }
}
