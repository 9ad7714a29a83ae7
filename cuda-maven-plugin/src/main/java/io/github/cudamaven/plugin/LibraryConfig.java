package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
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

  /**
   * Without sources, it takes the folder with its name under {@code parent}. {@code shared} has the
   * module's settings.
   */
  Library toLibrary(Project module, Path parent, Library shared) {
    String library = UserInput.optional(name);
    if (library == null) {
      throw new CudaException("A <library> has no <name>. Give it one: x makes libx.so and x.dll.");
    }
    List<Path> paths =
        Stream.concat(
                Stream.ofNullable(UserInput.optional(sourceDirectory)),
                UserInput.paths(sources).stream())
            .map(module::resolve)
            .toList();
    Library result =
        new Library(
            library,
            paths.isEmpty() ? List.of(parent.resolve(library)) : paths,
            shared
                .settings()
                .plus(
                    settings(
                        module,
                        defines,
                        includeDirectories,
                        links,
                        nvccOptions,
                        compilerOptions,
                        linkerOptions)),
            Stream.concat(shared.exports().stream(), UserInput.words(exports).stream()).toList(),
            shared.modes(),
            UserInput.optional(hostCompiler));
    if (!result.sources().stream().allMatch(Files::exists)
        || result.compiledFiles(true).isEmpty()) {
      throw new CudaException(
          "The <sources> of the library "
              + library
              + " must exist, and hold a .cu, .cpp, .cc or .c file:",
          result.sources().stream()
              .map(path -> path + (Files.exists(path) ? "" : " (missing)"))
              .toList(),
          "Give folders or files, from the project's folder.");
    }
    return result;
  }

  static Settings settings(
      Project module,
      @Nullable Map<String, String> defines,
      @Nullable List<String> includeDirectories,
      @Nullable List<String> links,
      @Nullable PlexusConfiguration nvccOptions,
      @Nullable PlexusConfiguration compilerOptions,
      @Nullable PlexusConfiguration linkerOptions) {
    List<String> linked =
        UserInput.paths(links).stream()
            .flatMap(
                link ->
                    link.matches(".*[/\\\\].*")
                        ? Stream.of(link)
                        : UserInput.words(List.of(link)).stream())
            .toList();
    return new Settings(
        values(defines, "1"),
        UserInput.paths(includeDirectories).stream().map(module::resolve).toList(),
        linked,
        options(nvccOptions),
        options(compilerOptions),
        options(linkerOptions));
  }

  /** Maven gives null for an empty element. */
  static Map<String, String> values(@Nullable Map<String, String> elements, String forEmpty) {
    Map<String, String> values = new TreeMap<>();
    if (elements != null) {
      elements.forEach(
          (key, value) -> values.put(key, value == null || value.isBlank() ? forEmpty : value));
    }
    return values;
  }

  /** Read as raw XML, since Maven would split text such as -Wl,-z,now at its commas. */
  private static List<String> options(@Nullable PlexusConfiguration element) {
    return element == null
        ? List.of()
        : UserInput.options(
            Stream.concat(Stream.of(element), Arrays.stream(element.getChildren()))
                .map(each -> each.getValue(""))
                .toList());
  }
}
