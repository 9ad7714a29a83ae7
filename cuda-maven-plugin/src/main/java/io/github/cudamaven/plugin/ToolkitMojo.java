package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.toolkit.ToolkitSearch;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.toolchain.model.ToolchainModel;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.jspecify.annotations.Nullable;

/** The parameters that choose a toolkit. */
abstract class ToolkitMojo extends CudaMojo {
  /**
   * The CUDA version: 12, 12.6 or cuda12; any for the first toolkit found, which is the default;
   * none for a CPU-only build. A list builds each: 12.9,13,none.
   */
  @Parameter(property = "cuda.version")
  private @Nullable List<String> cudaVersion;

  /** The folder of the toolkit to use. No other is tried. */
  @Parameter(property = "cuda.home")
  private @Nullable String cudaHome;

  /**
   * More toolkit folders to consider, comma-separated. They come before those that the environment
   * names.
   */
  @Parameter(property = "cuda.toolkits")
  private @Nullable List<String> toolkits;

  /**
   * Installs a missing toolkit or host compiler from conda-forge into the cache, through
   * micromamba, mamba or conda.
   */
  @Parameter(property = "cuda.provision", defaultValue = "false")
  private boolean provision;

  /**
   * The host compiler's name or path. The default is the first one found that the toolkit supports.
   */
  @Parameter(property = "cuda.hostCompiler")
  private @Nullable String hostCompiler;

  /**
   * Where compiled objects and provisioned tools are kept. The default is cuda-maven-plugin in the
   * user's cache folder.
   */
  @Parameter(property = "cuda.cacheDirectory")
  private @Nullable String cacheDirectory;

  final Machine machine() {
    Host host = Host.current();
    String cache = UserInput.optional(cacheDirectory);
    return new Machine(
        host,
        new LocalProcessRunner(),
        cache == null ? host.defaultCache() : host.path(cache).normalize(),
        session.isOffline(),
        log());
  }

  final List<VersionRequest> versions() {
    return VersionRequest.parse(cudaVersion);
  }

  final @Nullable String hostCompiler() {
    return UserInput.optional(hostCompiler);
  }

  final ToolkitSearch search() {
    List<String> homes = new ArrayList<>();
    for (ToolchainModel toolchain :
        session.getRequest().getToolchains().getOrDefault("cuda", List.of())) {
      if (toolchain.getConfiguration() instanceof Xpp3Dom configuration) {
        Arrays.stream(configuration.getChildren())
            .filter(child -> child.getName().matches("(?i).*(home|root|path|dir|directory)"))
            .map(Xpp3Dom::getValue)
            .filter(Objects::nonNull)
            .forEach(homes::add);
      }
    }
    return new ToolkitSearch(
        UserInput.optional(cudaHome), UserInput.paths(toolkits), homes, provision);
  }
}
