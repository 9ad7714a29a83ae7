package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.goal.PackedJar;
import io.github.cudamaven.core.project.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.MavenProjectHelper;
import org.eclipse.aether.RepositorySystem;

/**
 * Builds the module's native libraries and kernels, checks what the binaries really hold, and
 * attaches a natives jar for each variant. The natives are on the class path of the module's tests.
 */
@Mojo(name = "build", defaultPhase = LifecyclePhase.PROCESS_CLASSES, threadSafe = true)
public final class BuildMojo extends CompileMojo {
  private static final String BUILT = BuildMojo.class.getName() + ".built";

  private final MavenProjectHelper attacher;

  @Inject
  public BuildMojo(RepositorySystem repositories, MavenProjectHelper attacher) {
    super(repositories);
    this.attacher = attacher;
  }

  /** The natives jars that this goal has attached to a project in this run. */
  static List<Path> built(MavenProject project) {
    return project.getContextValue(BUILT) instanceof Path[] jars ? List.of(jars) : List.of();
  }

  @Override
  void run() {
    Project module = module(false);
    List<Path> jars = new ArrayList<>(built(project));
    List<String> hashes = jars.stream().map(Hashes::of).toList();
    List<PackedJar> results = compile(module, mainSources(module), List.copyOf(jars));
    for (int i = 0; i < hashes.size(); i++) {
      if (!Hashes.of(jars.get(i)).equals(hashes.get(i))) {
        throw new CudaException(
            "Two executions of the build goal make different jars named "
                + jars.get(i).getFileName()
                + ". Give each another CUDA major or platform, and put several libraries in one"
                + " <libraries>.");
      }
    }
    for (PackedJar result : results) {
      if (!jars.contains(result.jar())) {
        // Attached now, not in the package phase, so that sibling modules get it in mvn test.
        attacher.attachArtifact(
            project, "jar", result.manifest().classifier(), result.jar().toFile());
        jars.add(result.jar());
      }
      getLog().info("Attached " + result.summary());
    }
    project.setContextValue(BUILT, jars.toArray(Path[]::new));
  }
}
