package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import org.jspecify.annotations.Nullable;

/** The templates for the classifier, a library's file name, and its path in the jar. */
public record Naming(
    String classifierTemplate, String fileNameTemplate, @Nullable String pathTemplate) {
  public static final Naming DEFAULT = from(new Configuration());

  private static final String COMMON = "{platform}, {os}, {arch}, {variant} and {cudaMajor}";

  public static Naming from(Configuration configuration) {
    return new Naming(
        configuration.text(Option.CLASSIFIER_TEMPLATE),
        configuration.text(Option.FILE_NAME_TEMPLATE),
        configuration.optional(Option.PATH_TEMPLATE));
  }

  public String classifier(Variant variant) {
    return check(
        Option.CLASSIFIER_TEMPLATE, variant.classifier(classifierTemplate), "\\w[\\w.+-]*", COMMON);
  }

  public String fileName(Variant variant, String name) {
    boolean windows = variant.platform() == Platform.WINDOWS_X86_64;
    String filled =
        variant
            .fill(fileNameTemplate)
            .replace("{prefix}", windows ? "" : "lib")
            .replace("{extension}", windows ? "dll" : "so")
            .replace("{name}", name);
    return check(
        Option.FILE_NAME_TEMPLATE,
        filled,
        "\\w[\\w.+-]*",
        "{prefix}, {name}, {extension}, " + COMMON);
  }

  public String path(Project project, Variant variant, String fileName) {
    if (pathTemplate == null || project.test()) {
      return Layout.variant(project.jarFolder(), variant) + fileName;
    }
    return check(
        Option.PATH_TEMPLATE,
        variant.fill(pathTemplate).replace("{file}", fileName).replaceFirst("^/", ""),
        "\\w[\\w.+-]*(/\\w[\\w.+-]*)*",
        "{file}, " + COMMON);
  }

  public String kernelPath(Project project, Variant variant, String path) {
    return Layout.variant(project.jarFolder(), variant) + "kernels/" + path;
  }

  private static String check(Option option, String filled, String form, String fields) {
    if (!filled.matches(form)) {
      throw CudaException.of(
          "%s gives '%s'. Use letters, digits, . _ + - and the fields %s.", option, filled, fields);
    }
    return filled;
  }
}
