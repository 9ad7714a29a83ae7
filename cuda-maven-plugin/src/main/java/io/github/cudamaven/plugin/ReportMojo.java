package io.github.cudamaven.plugin;

import io.github.cudamaven.core.audit.Policy;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.release.Inspection;
import java.util.List;
import org.apache.maven.plugins.annotations.Parameter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/** The parameters of the goals that report on what is already built. */
abstract class ReportMojo extends CudaMojo {
  /**
   * What to read: group:artifact:version[:classifier], or for inspect also a library or a jar file.
   */
  @Parameter(property = "cuda.artifact")
  private @Nullable String artifact;

  /** Also writes the report to this file, as JSON. */
  @Parameter(property = "cuda.json")
  @Nullable String json;

  /** The oldest glibc that must load the libraries, such as 2.17. */
  @Parameter(property = "cuda.maxGlibc")
  private @Nullable String maxGlibc;

  /** Rules whose errors become warnings, such as build-path. */
  @Parameter(property = "cuda.allow")
  private @Nullable List<String> allow;

  private final RepositorySystem repositories;

  ReportMojo(RepositorySystem repositories) {
    this.repositories = repositories;
  }

  final String artifact() {
    String typed = UserInput.optional(artifact);
    if (typed == null) {
      throw new CudaException(
          "Say what to read with -Dcuda.artifact, such as -Dcuda.artifact=group:artifact:version.");
    }
    return typed;
  }

  final Inspection inspection(@Nullable String maxJarSize) {
    return new Inspection(
        new MavenRepository(repositories, session, project),
        Policy.parse(allow, maxGlibc, null, maxJarSize),
        log());
  }
}
