package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.project.Coordinates;
import io.github.cudamaven.core.release.Repository;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.transfer.ArtifactNotFoundException;

/** Finds artifacts through Maven's own resolver, with its mirrors, credentials and offline mode. */
record MavenRepository(RepositorySystem system, MavenSession session, MavenProject project)
    implements Repository {
  @Override
  public Optional<Path> find(Coordinates wanted) {
    DefaultArtifact artifact =
        new DefaultArtifact(
            wanted.groupId(),
            wanted.artifactId(),
            wanted.classifier(),
            wanted.extension(),
            wanted.version());
    try {
      return Optional.of(
          system
              .resolveArtifact(
                  session.getRepositorySession(),
                  new ArtifactRequest(artifact, project.getRemoteProjectRepositories(), null))
              .getArtifact()
              .getFile()
              .toPath());
    } catch (ArtifactResolutionException e) {
      if (e.getResult().getExceptions().stream()
          .allMatch(ArtifactNotFoundException.class::isInstance)) {
        return Optional.empty();
      }
      throw new CudaException(
          String.format(
              "Cannot tell whether %s exists: %s. Check the network and the credentials in"
                  + " settings.xml.",
              wanted, e.getMessage()),
          e);
    }
  }

  @Override
  public boolean isOffline() {
    return session.isOffline();
  }
}
