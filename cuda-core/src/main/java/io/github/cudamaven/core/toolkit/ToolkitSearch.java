package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.Option;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about where toolkits are.
 *
 * @param toolchains the homes of the cuda entries in toolchains.xml
 */
public record ToolkitSearch(
    @Nullable String cudaHome, List<String> toolkits, List<String> toolchains, boolean provision) {
  public static ToolkitSearch from(Configuration configuration) {
    return new ToolkitSearch(
        configuration.optional(Option.CUDA_HOME),
        configuration.paths(Option.TOOLKITS),
        configuration.texts(Option.TOOLCHAINS),
        configuration.isOn(Option.PROVISION));
  }
}
