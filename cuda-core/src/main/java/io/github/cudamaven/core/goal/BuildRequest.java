package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.audit.Policy;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.ToolkitSearch;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the build and test-build goals were told.
 *
 * @param platforms as typed; empty for the host
 * @param toolkitOptional true when the natives come from elsewhere, so that a machine without a
 *     toolkit builds none
 * @param bundled third-party libraries to ship, by name or path
 * @param jobs zero for the default
 * @param attached the natives jars that earlier executions in this run attached
 */
public record BuildRequest(
    Project project,
    Sources sources,
    ToolkitSearch search,
    List<VersionRequest> versions,
    List<String> platforms,
    List<String> architectures,
    @Nullable String hostCompiler,
    @Nullable String matchRelease,
    boolean toolkitOptional,
    Target.Options options,
    Policy policy,
    List<String> bundled,
    int jobs,
    long cacheSize,
    List<Path> attached) {}
