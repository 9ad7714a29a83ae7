package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.inputs.SourceTree;
import io.github.cudamaven.core.jni.JavaClasses;
import io.github.cudamaven.core.jni.JniHeaders;
import io.github.cudamaven.core.project.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The hash that ties natives jars to a main jar. The loader compares it; a release compares each
 * jar's {@link InputRecord}.
 */
public final class SourceDigest {
  private static final int MAX_SCANNED = 16 << 20;
  private static final int START = 8;

  private SourceDigest() {}

  static String of(
      Map<String, String> files, List<String> signatures, Collection<String> settings) {
    List<String> parts = new ArrayList<>();
    files.forEach((name, hash) -> parts.addAll(List.of(name, hash)));
    parts.addAll(signatures);
    parts.addAll(settings);
    return Hashes.of(parts);
  }

  /**
   * The digests that a jar without an input record has if it was built from these sources. It
   * covered nearly every file, and no include folder outside the one that Maven was started in.
   */
  public static Set<String> withoutRecord(NativeSources code) {
    Project project = code.project();
    Set<List<Path>> choices = new HashSet<>();
    for (Path start = project.basedir(); start != null; start = start.getParent()) {
      List<Path> roots = new ArrayList<>(code.inputs().sourceFolders());
      Path top = start;
      code.sources().includeFolders().stream()
          .filter(folder -> folder.startsWith(top) && !folder.startsWith(project.folders().build()))
          .forEach(roots::add);
      choices.add(roots.stream().distinct().toList());
    }
    return choices.stream()
        .map(roots -> withoutRecord(project, roots, code.classes()))
        .collect(Collectors.toSet());
  }

  private static String withoutRecord(Project project, List<Path> roots, JavaClasses classes) {
    Path build = project.folders().build();
    Map<String, Path> files = new TreeMap<>();
    for (Path root : roots) {
      for (Path file : SourceTree.sources(root)) {
        if (root.startsWith(build) || !file.startsWith(build)) {
          Path name =
              file.startsWith(project.basedir())
                  ? project.basedir().relativize(file)
                  : Path.of(Disk.name(root)).resolve(root.relativize(file));
          files.put(Disk.portable(name), file);
        }
      }
    }
    Map<String, String> hashes = new TreeMap<>();
    files.forEach((name, file) -> hashes.put(name, SourceTree.normalizedHash(file)));
    return of(hashes, signatures(files.values(), classes), List.of());
  }

  /** The value of each macro in the generated headers. */
  public static Map<String, String> constants(JavaClasses classes) {
    Map<String, String> constants = new TreeMap<>();
    for (JavaClasses.NativeClass each : classes.nativeClasses()) {
      each.constants()
          .forEach(
              (field, value) ->
                  constants.put(JniHeaders.macro(each, field), JniHeaders.literal(value)));
    }
    return constants;
  }

  /**
   * The native methods, and each Java constant that these files take from a generated header. Other
   * constants, such as a version number, may change freely.
   */
  static List<String> signatures(Collection<Path> files, JavaClasses classes) {
    Map<String, String> constants = constants(classes);
    Set<String> used = new TreeSet<>();
    // A macro starts with its class's package, which few files name.
    Set<String> starts =
        constants.keySet().stream()
            .map(macro -> macro.substring(0, Math.min(macro.length(), START)))
            .collect(Collectors.toSet());
    for (Path file : constants.isEmpty() ? List.<Path>of() : files) {
      String text = Disk.size(file) > MAX_SCANNED ? "" : Disk.read(file);
      Pattern.compile("\\w+")
          .matcher(starts.stream().anyMatch(text::contains) ? text : "")
          .results()
          .map(MatchResult::group)
          .filter(constants::containsKey)
          .forEach(used::add);
    }
    return Stream.concat(
            classes.methods().stream()
                .map(method -> (method.isStatic() ? "static " : "") + method)
                .sorted(),
            used.stream().map(macro -> macro + "=" + constants.get(macro)))
        .toList();
  }
}
