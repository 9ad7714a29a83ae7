package io.github.cudamaven.core.bindings;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.UserInput;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.lang.model.SourceVersion;

/**
 * What to generate.
 *
 * @param header a path from the project's folder, or the name of one in an include folder or the
 *     toolkit
 * @param includes name patterns; empty for everything
 */
public record BindingsRequest(
    String header,
    String packageName,
    String className,
    List<String> includes,
    boolean perThreadStream,
    Path basedir,
    List<Path> includeFolders,
    Map<String, String> defines,
    Path outputFolder,
    Path workFolder) {
  public BindingsRequest {
    if (!SourceVersion.isName(packageName)) {
      throw UserInput.invalid(
          UserInput.parameter("packageName", "packageName"),
          packageName,
          "Give a Java package name such as com.example.cuda.");
    }
    if (!SourceVersion.isName(className) || className.contains(".")) {
      throw UserInput.invalid(
          UserInput.parameter("className", "className"),
          className,
          "Give a Java class name such as Cuda.");
    }
  }

  /** cuda_runtime_api.h gives CudaRuntimeApi. */
  public static String defaultClassName(String header) {
    return Arrays.stream(
            new File(header).getName().replaceFirst("\\.\\w+$", "").split("[^A-Za-z0-9]+"))
        .filter(word -> !word.isEmpty())
        .map(word -> Character.toUpperCase(word.charAt(0)) + word.substring(1))
        .collect(joining());
  }

  /** The groupId, made fit for Java. */
  public static String defaultPackageName(String groupId) {
    return Arrays.stream(groupId.replace('-', '_').split("\\."))
        .map(part -> SourceVersion.isName(part) ? part : "_" + part)
        .collect(joining("."));
  }

  Predicate<String> filter() {
    return includes.isEmpty()
        ? name -> true
        : Pattern.compile(
                includes.stream()
                    .map(
                        glob ->
                            Pattern.quote(glob.replace(".*", "*"))
                                .replace("*", "\\E.*\\Q")
                                .replace("?", "\\E.\\Q"))
                    .collect(joining("|")))
            .asMatchPredicate();
  }
}
