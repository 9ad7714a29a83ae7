package io.github.cudamaven.plugin;

import java.util.List;
import org.apache.maven.plugins.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** The parameters that choose a toolkit. */
abstract class ToolkitMojo extends CudaMojo {
  /**
   * The CUDA version: 12, 12.6 or cuda12; any for the first toolkit found, which is the default. Of
   * a list, doctor looks for each, and bindings takes the oldest.
   */
  @Parameter(property = "cuda.version")
  @Nullable List<String> cudaVersion;

  /** The folder of the toolkit to use. No other is tried. */
  @Parameter(property = "cuda.home")
  @Nullable String cudaHome;

  /**
   * More toolkit folders to consider, comma-separated. They come before those that the environment
   * names.
   */
  @Parameter(property = "cuda.toolkits")
  @Nullable List<String> toolkits;

  /**
   * Has bindings install a toolkit and CastXML into the cache if they are missing, as build does.
   * doctor installs no toolkit.
   */
  @Parameter(property = "cuda.provision", defaultValue = "false")
  String provision;

  /** A mirror of NVIDIA's redistributable archives, for the toolkit that provision installs. */
  @Parameter(property = "cuda.archiveUrl")
  @Nullable String archiveUrl;

  /** The host compiler's name or path, which doctor checks against the toolkit. */
  @Parameter(property = "cuda.hostCompiler")
  @Nullable String hostCompiler;

  /**
   * Where compiled objects and provisioned tools are kept. The default is cuda-maven-plugin in the
   * user's cache folder.
   */
  @Parameter(property = "cuda.cacheDirectory")
  @Nullable String cacheDirectory;
}
