package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.release.Assembly;
import io.github.cudamaven.core.release.ReleaseIndex;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProjectHelper;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/**
 * Gathers natives jars from this run, from other machines and from an earlier version, checks them
 * as one release, and attaches them with an index. It needs no toolkit.
 */
@Mojo(name = "assemble", defaultPhase = LifecyclePhase.PACKAGE, threadSafe = true)
public final class AssembleMojo extends SourcesMojo {
  /** The classifiers that the release must have. */
  @Parameter(property = "cuda.classifiers")
  private @Nullable List<String> classifiers;

  /** The largest that one natives jar may be, such as 500MB. The default is no limit. */
  @Parameter(property = "cuda.maxJarSize")
  private @Nullable String maxJarSize;

  private final RepositorySystem repositories;
  private final MavenProjectHelper attacher;

  @Inject
  public AssembleMojo(RepositorySystem repositories, MavenProjectHelper attacher) {
    this.repositories = repositories;
    this.attacher = attacher;
  }

  @Override
  void run() {
    Project module = module(false);
    List<Path> built = BuildMojo.built(project);
    Set<String> siblings =
        session.getAllProjects().stream()
            .filter(other -> !other.equals(project))
            .map(other -> other.getGroupId() + ":" + other.getArtifactId())
            .collect(Collectors.toSet());
    File mainJar = project.getArtifact().getFile();
    Assembly.Request request =
        new Assembly.Request(
            NativeSources.read(module, mainSources(module)),
            naming(),
            policy(maxJarSize),
            UserInput.words(classifiers),
            built,
            folder(module),
            UserInput.optional(carryFrom),
            siblings,
            mainJar != null && mainJar.isFile() && mainJar.getName().endsWith(".jar")
                ? mainJar.toPath()
                : null);
    Assembly.Result result =
        Assembly.assemble(request, new MavenRepository(repositories, session, project), log());
    result
        .jars()
        .forEach(
            (classifier, jar) -> {
              if (!built.contains(jar)) {
                attacher.attachArtifact(project, "jar", classifier, jar.toFile());
              }
            });
    attacher.attachArtifact(
        project, ReleaseIndex.EXTENSION, ReleaseIndex.CLASSIFIER, result.index().toFile());
  }

  /** A POM's path starts at the module, and one on the command line at the working folder. */
  private @Nullable Path folder(Project module) {
    String typed = UserInput.optional(nativesDirectory);
    return typed == null
        ? null
        : Files.exists(module.resolve(typed)) ? module.resolve(typed) : Host.current().path(typed);
  }
}
