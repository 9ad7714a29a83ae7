package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.loader.format.Fields;
import io.github.cudamaven.loader.format.Keys;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.NativeFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds what earlier builds of a module put into its classes folders: its own folder under
 * META-INF/cuda, the pointers to that, and the files that its manifests and source maps list.
 */
final class PlacedFiles {
  private static final String SOURCE_MAPS = "/" + Layout.sourceMap("", "");

  private final Project project;
  private final Map<String, String> resources;
  private final Set<String> formerModules = new TreeSet<>();

  /** {@code resources} gives each folder of resources the folder that it is copied to. */
  PlacedFiles(Project project, Map<String, String> resources) {
    this.project = project;
    this.resources = resources;
    findFormerModules(project.folders().classes(), false);
    findFormerModules(project.folders().testClasses(), true);
    formerModules.remove(project.in(Project.Scope.MAIN).jarFolder());
  }

  /**
   * A descriptor with other coordinates is from before the module was renamed, unless it came with
   * another project's jar, which has a POM, or with the resources.
   */
  private void findFormerModules(Path folder, boolean test) {
    for (Path group : Disk.children(folder.resolve(Layout.ROOT))) {
      for (Path artifact : Disk.children(group)) {
        Path descriptor =
            folder.resolve(
                Layout.module(Disk.name(group), Disk.name(artifact), test) + Layout.DESCRIPTOR);
        Path pom = folder.resolve("META-INF/maven/" + Disk.name(group) + "/" + Disk.name(artifact));
        if (Disk.exists(descriptor) && !Disk.exists(pom) && !isResource(descriptor)) {
          formerModules.add(Layout.module(Disk.name(group), Disk.name(artifact), false));
        }
      }
    }
  }

  static boolean listsOthers(String name) {
    return name.endsWith("/" + Layout.MANIFEST) || name.contains(SOURCE_MAPS);
  }

  /** The paths in a folder that are ours. Some may not have been written. */
  Set<String> in(Path folder) {
    Set<Path> found = new TreeSet<>();
    for (Path file : Disk.files(folder.resolve(Layout.ROOT))) {
      String name = Disk.portable(folder.relativize(file));
      if (isOurs(name)) {
        found.add(file);
        found.addAll(listedBy(folder, name));
      } else if (name.startsWith(Layout.ROOT + "by-")
          && (Disk.isPartial(Disk.name(file))
              || fields(file).list(Keys.MODULES).stream().anyMatch(this::isOurs))) {
        found.add(file);
      }
    }
    for (Path parent : found.stream().map(Disk::parent).distinct().toList()) {
      found.addAll(Disk.children(parent, Disk::isPartial));
    }
    Set<String> names = new TreeSet<>();
    found.stream()
        .filter(file -> !isResource(file))
        .forEach(file -> names.add(Disk.portable(folder.relativize(file))));
    return names;
  }

  /** The natives of the tests lie inside the module's folder, and have a goal of their own. */
  private boolean isOurs(String name) {
    return name.startsWith(project.in(Project.Scope.TEST).jarFolder())
        ? project.test()
        : (!project.test() && name.startsWith(project.jarFolder()))
            || formerModules.stream().anyMatch(name::startsWith);
  }

  private static List<Path> listedBy(Path folder, String name) {
    if (!listsOthers(name)) {
      return List.of();
    }
    Fields fields = fields(folder.resolve(name));
    List<String> paths = new ArrayList<>();
    if (name.contains(SOURCE_MAPS)) {
      Optional.ofNullable(fields.find(Keys.PATH)).ifPresent(paths::add);
    } else {
      Stream.iterate(0, index -> index + 1)
          .map(index -> fields.find(NativeFile.prefix(index) + Keys.PATH))
          .takeWhile(Objects::nonNull)
          .forEach(paths::add);
    }
    return paths.stream()
        .map(path -> folder.resolve(path).normalize())
        .filter(file -> file.startsWith(folder))
        .toList();
  }

  /** A damaged file lists nothing. */
  private static Fields fields(Path file) {
    try {
      return Fields.read(Files.newInputStream(file));
    } catch (IOException | IllegalArgumentException e) {
      return new Fields();
    }
  }

  /** A resource may have taken the place of a file of ours. */
  private boolean isResource(Path file) {
    Path real = Disk.real(file);
    for (Map.Entry<String, String> each : resources.entrySet()) {
      Path target = Disk.real(Path.of(each.getValue()));
      if (real.startsWith(target)) {
        File resource = Path.of(each.getKey()).resolve(target.relativize(real)).toFile();
        if (resource.isFile() && resource.length() == file.toFile().length()) {
          return true;
        }
      }
    }
    return false;
  }
}
