package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The templates for the classifier, a library's file name, and the paths in the jar. */
public record Naming(
    String classifierTemplate,
    String fileNameTemplate,
    @Nullable String pathTemplate,
    @Nullable String kernelPathTemplate) {
  public static final Naming DEFAULT = from(new Configuration());

  /** The field for a prebuilt library's own folder. */
  public static final String DIRECTORY = "{directory}";

  private static final String COMMON =
      "{platform}, {os}, {arch}, {jvmOs}, {jvmArch}, {variant} and {cudaMajor}";
  private static final String NAME = "\\w[\\w.+-]*";
  private static final String PATH = NAME + "(/" + NAME + ")*";

  public static Naming from(Configuration configuration) {
    return new Naming(
        configuration.text(Option.CLASSIFIER_TEMPLATE),
        configuration.text(Option.FILE_NAME_TEMPLATE),
        configuration.optional(Option.PATH_TEMPLATE),
        configuration.optional(Option.KERNEL_PATH_TEMPLATE));
  }

  public String classifier(Variant variant) {
    return check(Option.CLASSIFIER_TEMPLATE, variant.classifier(classifierTemplate), NAME, COMMON);
  }

  public String fileName(Variant variant, String name) {
    return fileName(Option.FILE_NAME_TEMPLATE, fileNameTemplate, variant, name);
  }

  /** A library's file name by a template that an option gives. */
  public static String fileName(Option option, String template, Variant variant, String name) {
    Platform platform = Objects.requireNonNullElse(variant.platform(), Platform.LINUX_X86_64);
    String filled =
        variant
            .fill(template)
            .replace("{prefix}", platform.isWindows() ? "" : "lib")
            .replace(
                "{extension}", platform.isWindows() ? "dll" : platform.isMac() ? "dylib" : "so")
            .replace("{name}", name);
    return check(option, filled, NAME, "{prefix}, {name}, {extension}, " + COMMON);
  }

  /** The name by which the loader is asked for a library that another build system has named. */
  public static String libraryName(String fileName, boolean hasPrefix) {
    return fileName
        .replaceFirst(hasPrefix ? "^lib" : "^", "")
        .replaceFirst("(?i)\\.(dll|so(\\.\\d+)*)$|(\\.\\d+)*\\.(dylib|jnilib)$", "");
  }

  /** Such a library keeps its file name, unless it is renamed or a template is set. */
  public String fileName(Variant variant, String name, String ownName, String ownFileName) {
    return fileNameTemplate.equals(DEFAULT.fileNameTemplate) && name.equals(ownName)
        ? ownFileName
        : fileName(variant, name);
  }

  public String path(Project project, Variant variant, String fileName) {
    return path(project, variant, fileName, "");
  }

  public String path(Project project, Variant variant, String fileName, String directory) {
    if (pathTemplate == null || project.test()) {
      return project.jarFolder(variant) + fileName;
    }
    // The file and its folder are the user's own, whatever letters they have.
    String filled = variant.fill(pathTemplate).replaceFirst("^/", "");
    check(
        Option.PATH_TEMPLATE,
        filled.replace("{file}", "file").replace(DIRECTORY, "directory"),
        PATH,
        "{file}, " + DIRECTORY + ", " + COMMON);
    return filled
        .replace("{file}", fileName)
        .replace(DIRECTORY, directory)
        .replaceAll("/+", "/")
        .replaceFirst("^/", "");
  }

  /** The path that the template gives a kernel; empty if there is no template. */
  public Optional<String> kernelPath(
      Project project, Variant variant, String name, String architecture, String extension) {
    if (kernelPathTemplate == null || project.test()) {
      return Optional.empty();
    }
    String filled =
        variant
            .fill(kernelPathTemplate)
            .replace("{architecture}", architecture)
            .replace("{extension}", extension)
            .replaceFirst("^/", "");
    // The name is the user's own file's, whatever letters that has.
    check(
        Option.KERNEL_PATH_TEMPLATE,
        filled.replace("{name}", "name"),
        PATH,
        "{name}, {extension}, {architecture}, " + COMMON);
    return Optional.of(filled.replace("{name}", name));
  }

  /** The templates that are set, and that would seem to apply to kernels but do not. */
  public List<Option> notForKernels(boolean hasLibraries) {
    List<Option> unused = new ArrayList<>();
    if (!hasLibraries && !classifierTemplate.equals(DEFAULT.classifierTemplate)) {
      unused.add(Option.CLASSIFIER_TEMPLATE);
    }
    if (kernelPathTemplate == null && !fileNameTemplate.equals(DEFAULT.fileNameTemplate)) {
      unused.add(Option.FILE_NAME_TEMPLATE);
    }
    if (kernelPathTemplate == null && pathTemplate != null) {
      unused.add(Option.PATH_TEMPLATE);
    }
    return unused;
  }

  private static String check(Option option, String filled, String form, String fields) {
    if (!filled.matches(form)) {
      throw CudaException.of(
          "%s gives '%s'. Use letters, digits, . _ + - and the fields %s.", option, filled, fields);
    }
    return filled;
  }
}
