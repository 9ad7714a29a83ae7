package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.engine.Ledger;
import io.github.cudamaven.core.inputs.Checkout;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.Reach;
import io.github.cudamaven.core.inputs.Stillness;
import io.github.cudamaven.core.process.Machine;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The settings of a task that reads what no tool reports: the files and listings that it names, and
 * for a program the whole checkout with git's state.
 */
public record UnseenInputs(Machine machine, Project project, Path sourceFolder, Ledger ledger) {
  private static final long MAX_HASHED = 4 << 20;
  // What editors and shells write while a build runs, and what later steps write in the build
  // folder.
  private static final Pattern NOTES =
      Pattern.compile(".*(\\.log|\\.sw[op]|~)|nohup\\.out|\\.idea");
  private static final Pattern LATER =
      Pattern.compile("cuda|classes|.*test.*|.*reports|maven-.*|site|apidocs");
  private static final Pattern OBJECT = Pattern.compile(".*\\.(o|lo)");
  private static final Pattern BINARY =
      Pattern.compile(".*\\.(o|lo|obj|d|a|la|lib|dll|dylib|so[.\\d]*)");
  private static final Pattern COMPILED =
      Pattern.compile("(?i).*\\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx)");

  /**
   * With {@code exceptSources}, edits to Java, C, C++ and CUDA files and to git's state do not
   * count, unless they are in a folder that the task names.
   */
  public Map<String, String> settings(FilesRead read, boolean exceptSources) {
    Map<String, String> settings = new LinkedHashMap<>();
    read.inputs(project.basedir())
        .sorted()
        .forEach(file -> settings.put(project.argument(file), version(file)));
    settings.put(
        "the list of files", Hashes.of(listed(read).map(Path::toString).sorted().toList()));
    if (read.unseen().containsKey(Reach.FILES)) {
      settings.put(
          "a file in the checkout",
          Hashes.of(checkout(read, exceptSources).map(file -> file + version(file)).toList()));
      settings.put(
          "git's state",
          exceptSources ? "" : new Checkout(machine, project.folders().root()).gitState());
    }
    return settings;
  }

  /**
   * The settings are taken after the task, so they describe it only if nothing changed meanwhile.
   */
  public boolean heldStill(FilesRead read, Stillness still) {
    List<Path> files =
        Stream.of(read.inputs(project.basedir()), listed(read), checkout(read, false))
            .flatMap(each -> each)
            .toList();
    Checkout checkout = new Checkout(machine, project.folders().root());
    still.besides(read.written().stream().map(Path::of).toList());
    // A generator may write the same bytes again.
    still.besides(
        files.stream()
            .filter(
                file ->
                    !still.heldStill(file)
                        && ledger.isRewrittenAlike(file)
                        && checkout.ignores(file))
            .toList());
    return Stream.concat(
            files.stream().flatMap(file -> Stream.of(file, Disk.parent(file))),
            read.globs().stream().map(glob -> Path.of(glob.folder())))
        .distinct()
        .filter(path -> project.folders().owns(path) || !Disk.isFolder(path))
        .allMatch(still::heldStill);
  }

  /**
   * A sub-build among the sources goes by time stamps of its own, and no clean reaches it. So
   * before a program runs, the objects there are made to look older than their sources. None is
   * deleted.
   */
  public void ageObjects(FilesRead read) {
    objects(read).filter(file -> file.lastModified() != 0).forEach(file -> file.setLastModified(0));
  }

  /** If such a sub-build has then run, the binaries that it wrote. */
  public List<String> builtAmongSources(FilesRead read, Stillness still) {
    return objects(read).allMatch(file -> file.lastModified() == 0)
        ? List.of()
        : checkout(read, false)
            .filter(file -> BINARY.matcher(Disk.name(file)).matches() && !still.heldStill(file))
            .map(Path::toString)
            .toList();
  }

  private Stream<File> objects(FilesRead read) {
    return checkout(read, false)
        .filter(file -> OBJECT.matcher(Disk.name(file)).matches())
        .map(Disk::forReading)
        .filter(File::canWrite);
  }

  private Stream<Path> listed(FilesRead read) {
    return read.globs().stream()
        .flatMap(glob -> glob.all(project.workFolder()).stream())
        .filter(file -> !read.written().contains(file.toString()));
  }

  /**
   * What a program may read, with what earlier steps have left in the module's build folder; none
   * if the task runs no program.
   */
  private Stream<Path> checkout(FilesRead read, boolean exceptSources) {
    if (!read.unseen().containsKey(Reach.FILES)) {
      return Stream.empty();
    }
    Path build = project.folders().build();
    Predicate<Path> skipped =
        folder ->
            folder.equals(build)
                || folder.equals(machine.cache())
                || NOTES.matcher(Disk.name(folder)).matches();
    Path top = project.folders().root();
    List<Path> roots = new ArrayList<>(List.of(top, sourceFolder, project.jniHeaders()));
    roots.addAll(Disk.children(build, name -> !LATER.matcher(name).matches()));
    // The walk from the top finds these.
    roots.removeIf(root -> root.startsWith(top) && !root.equals(top) && !root.startsWith(build));
    Stream<Path> all =
        Stream.concat(
            roots.stream().distinct().flatMap(root -> Checkout.files(root, skipped).stream()),
            Disk.files(project.classes()).stream()
                .filter(file -> !exceptSources && Disk.name(file).endsWith(".class")));
    return Stream.concat(
            all.filter(
                file ->
                    !exceptSources
                        || !(Checkout.isJava(file) || COMPILED.matcher(Disk.name(file)).matches())),
            read.searched().stream()
                .sorted()
                .flatMap(folder -> Checkout.files(Path.of(folder), skipped).stream()))
        .filter(file -> !NOTES.matcher(Disk.name(file)).matches())
        // A library with a version has further names.
        .filter(
            file ->
                !read.written().contains(file.toString())
                    && !read.written()
                        .contains(file.toString().replaceFirst("(?<=\\.so)[.\\d]+$", "")));
  }

  /**
   * A large file, such as a data set that lies in the checkout, is not read if its stamp can tell.
   */
  private String version(Path path) {
    File file = Disk.forReading(path);
    if (file.length() > MAX_HASHED || !file.canRead()) {
      Stamp stamp = Stamp.of(path);
      if (stamp.trusted() || !file.canRead()) {
        return stamp.text();
      }
    }
    return ledger.hash(path);
  }
}
