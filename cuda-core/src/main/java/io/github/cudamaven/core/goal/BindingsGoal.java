package io.github.cudamaven.core.goal;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.bindings.Bindings;
import io.github.cudamaven.core.bindings.BindingsRequest;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.toolkit.Component;
import io.github.cudamaven.core.toolkit.Needs;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.core.toolkit.ToolkitSearch;
import io.github.cudamaven.core.toolkit.Toolkits;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
    Needs needs =
        new Needs(Set.copyOf(Component.ofHeader(request.header()).stream().toList()), List.of());
    boolean installable = context.machine().host().hasCuda();
    boolean asked = installable && (version.prefix() != null || search.provision());
    Supplier<Toolkit> required =
        () ->
            asked || search.cudaHome() != null || toolkits.find(version).isPresent()
                ? toolkits.require(version, needs)
                : noToolkit(request, installable);
    Path source =
        new Bindings(context.machine(), request)
            .generate(required, () -> asked ? Optional.of(required.get()) : toolkits.find(version));
    Disk.files(output).stream().filter(other -> !other.equals(source)).forEach(Disk::delete);
    return output;
  }

  /**
   * The Java code needs the bindings whichever variants are built, so a CPU-only build is no way
   * out.
   */
  private static Toolkit noToolkit(BindingsRequest request, boolean installable) {
    throw CudaException.of(
        "The bindings need the header %s, which is neither in the project nor in a CUDA toolkit. %s"
            + " a toolkit's include folder to this machine, and name it in %s.",
        request.header(), installOrCopy(installable), Option.INCLUDE_DIRECTORIES);
  }

  /** Starts the advice for a generator that has no toolkit; the caller says what to copy. */
  static String installOrCopy(boolean installable) {
    return installable
        ? String.format(
            "Have a toolkit installed with %s, or point %s at one. Or copy",
            Option.PROVISION.flag(), Option.CUDA_HOME.flag())
        : "Copy";
  }
}
