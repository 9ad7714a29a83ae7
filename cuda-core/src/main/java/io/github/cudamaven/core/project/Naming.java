package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Variant;
import org.jspecify.annotations.Nullable;

/** The templates for the classifier, a library's file name, and its path in the jar. */
public record Naming(
    String classifierTemplate, String fileNameTemplate, @Nullable String pathTemplate) {
  public static final String CLASSIFIER = "{platform}-{variant}";
  public static final String FILE_NAME = "{prefix}{name}.{extension}";

  private static final String COMMON = "{platform}, {os}, {arch}, {variant} and {cudaMajor}";

  public String classifier(Variant variant) {
    return check(
        "<classifierTemplate>", variant.classifier(classifierTemplate), "\\w[\\w.+-]*", COMMON);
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
        "<fileNameTemplate>", filled, "\\w[\\w.+-]*", "{prefix}, {name}, {extension}, " + COMMON);
  }

  public String path(Project project, Variant variant, String fileName) {
    if (pathTemplate == null || project.test()) {
      return Layout.variant(project.jarFolder(), variant) + fileName;
    }
    return check(
        "<pathTemplate>",
        variant.fill(pathTemplate).replace("{file}", fileName).replaceFirst("^/", ""),
        "\\w[\\w.+-]*(/\\w[\\w.+-]*)*",
        "{file}, " + COMMON);
  }

  private static String check(String parameter, String filled, String form, String fields) {
    if (!filled.matches(form)) {
      throw new CudaException(
          parameter
              + " gives '"
              + filled
              + "'. Use letters, digits, . _ + - and the fields "
              + fields
              + ".");
    }
    return filled;
  }
}
