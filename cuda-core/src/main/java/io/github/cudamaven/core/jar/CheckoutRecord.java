package io.github.cudamaven.core.jar;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.inputs.Checkout;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.Reach;
import io.github.cudamaven.core.inputs.SourceTree;
import io.github.cudamaven.core.project.Folders;
import io.github.cudamaven.core.project.NativeInputs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The checkout as it was for a build with a step whose reads no tool reports. A release compares
 * these files as well as those that were read.
 *
 * @param steps the first steps of each {@link Reach}, by its label; under {@link #GENERATED}, a
 *     file that another plugin made
 * @param files a hash of each file that such a step may have read
 * @param commit as git describes it, if a step ran git
 * @param version a hash of the project's version, if a file was generated
 */
public record CheckoutRecord(
    Map<String, String> steps, Map<String, String> files, String commit, String version) {
  public static final String GENERATED = "generated";

  private static final int HASH_LENGTH = 16;
  private static final Pattern NATIVE =
      Pattern.compile("(?i).*\\.(a|lib|dll|dylib|so[.\\d]*|pc|cps)");
  // Without git, these stand in for what it would ignore.
  private static final Pattern LEFTOVER =
      Pattern.compile(
          "(?i)\\.(DS_Store|flattened-pom\\.xml)|.*(~|\\.(log|out|jar|iml|orig|rej|bak|swp|pyc|versionsBackup|releaseBackup))");

  /** The steps of a build that read these files; none if all that it read is known. */
  public static Map<String, String> steps(NativeInputs inputs, FilesRead read) {
    Map<String, String> steps = new TreeMap<>();
    read.unseen().forEach((reach, step) -> steps.put(UserInput.label(reach), step));
    read.inputs(inputs.project().basedir())
        .filter(inputs.inCheckout())
        .map(inputs::name)
        .filter(name -> name.startsWith(NativeInputs.GENERATED))
        .sorted()
        .findFirst()
        .ifPresent(name -> steps.put(GENERATED, name));
    return steps;
  }

  /** Null if there are no such steps. */
  static @Nullable CheckoutRecord of(NativeSources code, FilesRead read) {
    Map<String, String> steps = steps(code.inputs(), read);
    if (steps.isEmpty()) {
      return null;
    }
    Map<String, String> files = new TreeMap<>();
    list(code, steps, read.written())
        .forEach(file -> files.put(code.inputs().name(file), hash(file)));
    return new CheckoutRecord(
        steps, files, commit(code, steps), steps.containsKey(GENERATED) ? version(code) : "");
  }

  public static String commit(NativeSources code, Map<String, String> steps) {
    return steps.containsKey(UserInput.label(Reach.GIT)) ? code.checkout().commit() : "";
  }

  public static String version(NativeSources code) {
    return Hashes.of(List.of(code.project().coordinates().version())).substring(0, HASH_LENGTH);
  }

  /** The tracked files that these steps may read, less those that the build itself writes. */
  public static List<Path> list(
      NativeSources code, Map<String, String> steps, Set<String> written) {
    if (steps.isEmpty()) {
      return List.of();
    }
    List<Path> tracked =
        code.checkout().tracked(code.project().basedir()).orElseGet(() -> withoutGit(code));
    return tracked.stream()
        .filter(
            file ->
                stepFor(steps, file, true) != null
                    && !written.contains(file.toString())
                    && !isExcluded(code, file))
        .filter(CheckoutRecord::isFileOrLink)
        .toList();
  }

  private static List<Path> withoutGit(NativeSources code) {
    Folders folders = code.project().folders();
    List<Path> skipped = List.of(folders.build(), code.checkout().machine().cache());
    return Checkout.files(folders.root(), each -> skipped.contains(each) || each.endsWith(".idea"))
        .stream()
        .filter(file -> !LEFTOVER.matcher(Disk.name(file)).matches())
        .toList();
  }

  public static boolean isFileOrLink(Path file) {
    return Disk.linkTarget(file).isPresent() || Disk.isFile(file);
  }

  public static boolean isExcluded(NativeSources code, Path file) {
    return code.sources()
        .excludes()
        .matchesFrom(List.of(code.project().basedir(), code.project().folders().root()), file);
  }

  /** The step that makes a file count; null if none does. */
  public static @Nullable String stepFor(
      Map<String, String> steps, Path file, boolean withGenerated) {
    if (Checkout.isJava(file)) {
      return steps.get(UserInput.label(Reach.JAVA));
    }
    String step = steps.get(UserInput.label(Reach.FILES));
    if (step == null
        && (NativeInputs.looksLikeASource(file) || NATIVE.matcher(Disk.name(file)).matches())) {
      step = steps.get(UserInput.label(Reach.NATIVE_FILES));
    }
    return step == null && withGenerated && steps.containsKey(GENERATED)
        ? "whatever makes " + steps.get(GENERATED)
        : step;
  }

  /** The same on every system: where there are no links, git writes a link's target as a file. */
  public static String hash(Path file) {
    Optional<Path> link = Disk.linkTarget(file);
    String hash;
    if (link.isPresent()) {
      hash = Hashes.of(List.of(Disk.portable(link.get())));
    } else if (file.endsWith("pom.xml") || file.endsWith(".mvn/maven.config")) {
      hash = Hashes.of(List.of(BuildFileText.withoutVersion(file)));
    } else {
      hash = SourceTree.portableHash(file);
    }
    return hash.substring(0, HASH_LENGTH);
  }

  /** A hash of what always counts, which a generated file's makings do not. */
  String identity(NativeInputs inputs) {
    Map<String, String> counted = new TreeMap<>(files);
    counted.keySet().removeIf(name -> stepFor(steps, inputs.file(name), false) == null);
    return Hashes.of(List.of(counted.toString(), commit));
  }
}
