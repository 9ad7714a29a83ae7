package io.github.cudamaven.plugin;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.bindings.Bindings;
import io.github.cudamaven.core.bindings.BindingsRequest;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.core.toolkit.Toolkits;
import io.github.cudamaven.core.toolkit.VersionRequest;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/**
 * Generates Java source, for the foreign function API of Java 22 and later, from a C header of the
 * toolkit or of the project. Functions keep the names in NVIDIA's documentation.
 */
@Mojo(name = "bindings", defaultPhase = LifecyclePhase.GENERATE_SOURCES, threadSafe = true)
public final class BindingsMojo extends ToolkitMojo {
  /**
   * A header of the toolkit, such as cuda.h, cuda_runtime_api.h, nvrtc.h or curand.h, or the path
   * of one in the project.
   */
  @Parameter(property = "cuda.header", defaultValue = "cuda.h")
  private String header;

  /** The generated class's package. The default is the groupId. */
  @Parameter(property = "cuda.packageName")
  private @Nullable String packageName;

  /** The generated class's name. The default comes from the header: Cuda for cuda.h. */
  @Parameter(property = "cuda.className")
  private @Nullable String className;

  /**
   * Binds only these names, with the types that they use; * matches any text. The default is
   * everything.
   */
  @Parameter(property = "cuda.includes")
  private @Nullable List<String> includes;

  /** Calls the functions for which the default stream is each thread's own. */
  @Parameter(property = "cuda.perThreadDefaultStream", defaultValue = "false")
  private boolean perThreadDefaultStream;

  /** More folders to search for headers. */
  @Parameter private @Nullable List<String> includeDirectories;

  /** Macros to define, one element each. An empty element defines its name as 1. */
  @Parameter private @Nullable Map<String, String> defines;

  @Parameter(defaultValue = "${mojoExecution}", readonly = true, required = true)
  private MojoExecution execution;

  @Override
  void run() {
    Path basedir = project.getBasedir().toPath();
    Path build = Path.of(project.getBuild().getDirectory());
    // Each execution owns a folder, so that it can remove a class that has been renamed.
    Path output =
        build
            .resolve("generated-sources/cuda")
            .resolve(execution.getExecutionId().replaceFirst("-cli$", ""));
    String file = UserInput.unquoted(header).replace('\\', '/');
    List<Path> folders =
        Stream.concat(UserInput.paths(includeDirectories).stream(), Stream.of("src/main/cuda"))
            .map(folder -> basedir.resolve(folder).normalize())
            .toList();
    BindingsRequest request =
        new BindingsRequest(
            file,
            Objects.toString(
                UserInput.optional(packageName),
                BindingsRequest.defaultPackageName(project.getGroupId())),
            Objects.toString(UserInput.optional(className), BindingsRequest.defaultClassName(file)),
            UserInput.words(includes),
            perThreadDefaultStream,
            basedir,
            folders,
            LibraryConfig.values(defines, "1"),
            output,
            build.resolve("cuda/bindings"));
    Machine machine = machine();
    Toolkits toolkits = new Toolkits(machine, search());
    // There is one main jar for all variants. The oldest CUDA's names exist in every later driver.
    VersionRequest version =
        versions().stream()
            .filter(each -> each.prefix() != null)
            .min(Comparator.comparing(each -> requireNonNull(each.prefix())))
            .orElse(VersionRequest.ANY);
    Supplier<Toolkit> required =
        () -> toolkits.require(version, VersionRequest.PARAMETER, List.of(file));
    Path source =
        new Bindings(machine, request)
            .generate(
                required,
                () ->
                    version.prefix() == null && !search().provision()
                        ? toolkits.find(version)
                        : Optional.of(required.get()));
    Disk.files(output).stream().filter(other -> !other.equals(source)).forEach(Disk::delete);
    project.addCompileSourceRoot(output.toString());
  }
}
