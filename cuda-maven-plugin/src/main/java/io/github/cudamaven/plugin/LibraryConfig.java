package io.github.cudamaven.plugin;

import java.util.List;
import java.util.Map;
import org.codehaus.plexus.configuration.PlexusConfiguration;
import org.jspecify.annotations.Nullable;

/** One {@code <library>} element. Maven fills its fields by name. */
public final class LibraryConfig {
  @Nullable String name;
  @Nullable List<String> sources;
  @Nullable String sourceDirectory;
  @Nullable Map<String, String> defines;
  @Nullable List<String> includeDirectories;
  @Nullable List<String> links;
  @Nullable PlexusConfiguration nvccOptions;
  @Nullable PlexusConfiguration compilerOptions;
  @Nullable PlexusConfiguration linkerOptions;
  @Nullable List<String> exports;
  @Nullable String hostCompiler;
}
