package io.github.cudamaven.core.jar;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.inputs.SourceTree;
import io.github.cudamaven.core.jni.JavaClasses;
import io.github.cudamaven.core.jni.JniHeaders;
import io.github.cudamaven.core.project.NativeInputs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The hash of a module's native sources and JNI signatures, which ties natives jars to a main jar.
 */
public final class SourceDigest {
  private SourceDigest() {}

  /** Stored jars are compared by this value, so the way that it is computed is part of format 1. */
  public static String of(NativeInputs inputs, JavaClasses classes) {
    Map<String, Path> files = inputs.files();
    List<String> parts = new ArrayList<>();
    files.forEach(
        (name, file) -> parts.addAll(List.of(name, Hashes.of(SourceTree.normalized(file)))));
    classes.methods().stream()
        .map(method -> (method.isStatic() ? "static " : "") + method)
        .sorted()
        .forEach(parts::add);
    parts.addAll(constantsInUse(files.values(), classes));
    return Hashes.of(parts);
  }

  /**
   * A Java constant that C code takes from a generated header is compiled into the library. Others,
   * such as a version number, may change freely.
   */
  private static List<String> constantsInUse(Collection<Path> files, JavaClasses classes) {
    Map<String, Object> constants = new TreeMap<>();
    classes
        .nativeClasses()
        .forEach(
            each ->
                each.constants()
                    .forEach(
                        (field, value) -> constants.put(JniHeaders.macro(each, field), value)));
    Set<String> used = new TreeSet<>();
    for (Path file : constants.isEmpty() ? List.<Path>of() : files) {
      Pattern.compile("\\w+")
          .matcher(Disk.read(file))
          .results()
          .map(MatchResult::group)
          .filter(constants::containsKey)
          .forEach(used::add);
    }
    return used.stream()
        .map(macro -> macro + "=" + JniHeaders.literal(requireNonNull(constants.get(macro))))
        .toList();
  }
}
