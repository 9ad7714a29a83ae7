package io.github.cudamaven.core.inputs;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The files of a checkout, and what git says of it. Without git, it is only a folder. */
public record Checkout(Machine machine, Path root) {
  /** Sources for the JVM, which native code is seldom made from. */
  public static boolean isJava(Path file) {
    String name = Disk.name(file);
    return name.endsWith(".java")
        || name.endsWith(".kt")
        || name.endsWith(".scala")
        || name.endsWith(".groovy");
  }

  /**
   * Every file under a folder, ignored and hidden ones too, but for git's own and for build
   * folders.
   */
  public static List<Path> files(Path folder, Predicate<Path> skipped) {
    List<Path> files = new ArrayList<>();
    add(folder, skipped, new HashSet<>(), files);
    return files;
  }

  private static void add(
      Path folder, Predicate<Path> skipped, Set<Path> entered, List<Path> files) {
    if (!entered.add(Disk.real(folder))) {
      return;
    }
    for (Path path : Disk.children(folder, name -> !name.equals(".git"))) {
      if (Disk.isFile(path)) {
        files.add(path);
      } else if (Disk.isFolder(path)
          && !skipped.test(path)
          && (!SourceTree.isBuildFolder(path) || Disk.exists(path.resolve("CMakeLists.txt")))) {
        add(path, skipped, entered, files);
      }
    }
  }

  /**
   * The files that git tracks, in submodules too. Empty unless it tracks some in {@code module}.
   */
  public Optional<List<Path>> tracked(Path module) {
    return git("ls-files", "-z", "--recurse-submodules")
        .map(
            names ->
                Stream.of(names.split("\0"))
                    .filter(name -> !name.isEmpty())
                    .map(root::resolve)
                    .toList())
        .filter(files -> files.stream().anyMatch(file -> file.startsWith(module)));
  }

  public boolean ignores(Path file) {
    return git("check-ignore", "--quiet", "--", file.toString()).isPresent();
  }

  /** What every clone of this commit says alike. */
  public String commit() {
    return git("describe", "--tags", "--always", "--long", "--abbrev=40", "--dirty")
        .orElse("")
        .strip();
  }

  /** A hash of the commit, the branch, the index and every tag and branch. */
  public String gitState() {
    return Hashes.of(
        List.of(
            git("status", "--porcelain=v2", "--branch", "--untracked-files=no").orElse(""),
            git("for-each-ref").orElse("")));
  }

  private Optional<String> git(String... arguments) {
    Path git = machine.host().which("git").orElse(null);
    if (git == null || !Disk.exists(root.resolve(".git"))) {
      return Optional.empty();
    }
    List<String> command = new ArrayList<>(List.of(git.toString(), "--no-optional-locks"));
    command.addAll(List.of(arguments));
    ProcessResult result =
        machine.runner().run(new Command(command, root, machine.host().environment()));
    return result.succeeded() ? Optional.of(result.output()) : Optional.empty();
  }
}
