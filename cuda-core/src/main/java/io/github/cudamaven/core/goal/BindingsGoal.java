package io.github.cudamaven.core.goal;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.bindings.Bindings;
import io.github.cudamaven.core.bindings.BindingsRequest;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.core.toolkit.ToolkitSearch;
import io.github.cudamaven.core.toolkit.Toolkits;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Generates bindings for one header. */
public record BindingsGoal(GoalContext context, Project project) {
  /** Returns the source folder. Each execution owns one, so that it can remove a renamed class. */
  public Path run(String execution) {
    Configuration configuration = context.configuration();
    Path output = project.folders().build().resolve("generated-sources/cuda").resolve(execution);
    BindingsRequest request = BindingsRequest.from(configuration, project, output);
    ToolkitSearch search = ToolkitSearch.from(configuration);
    Toolkits toolkits = new Toolkits(context.machine(), search);
    // There is one main jar for all variants. The oldest CUDA's names exist in every later driver.
    VersionRequest version =
        VersionRequest.parse(configuration.texts(Option.CUDA_VERSION)).stream()
            .filter(each -> each.prefix() != null)
            .min(Comparator.comparing(each -> requireNonNull(each.prefix())))
            .orElse(VersionRequest.ANY);
    Supplier<Toolkit> required = () -> toolkits.require(version, List.of(request.header()));
    boolean asked = version.prefix() != null || search.provision();
    Path source =
        new Bindings(context.machine(), request)
            .generate(required, () -> asked ? Optional.of(required.get()) : toolkits.find(version));
    Disk.files(output).stream().filter(other -> !other.equals(source)).forEach(Disk::delete);
    return output;
  }
}
