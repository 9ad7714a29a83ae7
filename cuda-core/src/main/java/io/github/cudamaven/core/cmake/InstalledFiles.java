package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.cmake.FileApi.CmakeTarget;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.CmakeProject;
import io.github.cudamaven.core.project.Excludes;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.NativeFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a CMake project makes for shipping besides its shared libraries. Device code is shipped, and
 * other installed files on request; whatever is left out gets a warning.
 */
final class InstalledFiles {
  // What is installed for those who compile against the library, run its programs, or read of it.
  private static final Pattern FOR_DEVELOPERS =
      Pattern.compile(
          "(?i)(.*/)?(include|cmake|pkgconfig|doc|man|licenses)/.*|s?bin/(?!.*\\.dll$).*"
              + "|(?!share/).*\\.(h|hh|hpp|hxx|cuh|inl|a|lib|o|obj|pdb|mod)|.*\\.(cmake|pc)|(.*/)?(LICENSE|COPYING|NOTICE|README)[^/]*");

  // The files with which CMake tried the compilers.
  private static final Pattern PROBE =
      Pattern.compile(".*/CMakeFiles/(\\d+\\.\\d[^/]*|CMakeScratch|CMakeTmp)/.*");

  private final CmakeRunner runner;
  private final Target target;
  private final CmakeProject project;
  private final Excludes excludes;
  // By their paths under the prefix. Programs, and the libraries of targets, are not among them.
  private final Map<String, Path> files = new TreeMap<>();
  private @Nullable Predicate<String> chosen;

  InstalledFiles(CmakeRunner runner, Excludes excludes) {
    this.runner = runner;
    this.excludes = excludes;
    target = runner.target();
    project = runner.project();
  }

  static boolean isDeviceCode(Path file) {
    return Disk.name(file).matches(".*\\.(ptx|cubin|fatbin|optixir)");
  }

  List<BuiltFile> collect(CmakeLibraries libraries) {
    List<FileApi.Installed> rules = runner.api().installed();
    rules.stream()
        .filter(rule -> rule.targetId().isEmpty() || isDeviceCode(rule.source()))
        .forEach(this::addInstalled);
    List<String> leftOut = new ArrayList<>();
    List<String> built = libraries.built.stream().map(CmakeTarget::id).toList();
    for (CmakeTarget each : libraries.all) {
      addDeviceFiles(each, built.contains(each.id()));
      if (project.shipsInstalledFiles()
          && each.isShared()
          && !built.contains(each.id())
          && rules.stream().anyMatch(rule -> each.id().equals(rule.targetId()))) {
        leftOut.add("the target " + each.name());
      }
    }
    List<BuiltFile> shipped = new ArrayList<>();
    files.forEach(
        (path, file) -> {
          if (!Disk.exists(file)) {
            leftOut.add(path + " (not built)");
          } else if (isDeviceCode(file)) {
            if (target instanceof Target.Cuda cuda) {
              shipped.add(kernel(cuda, path, file));
            }
          } else if (project.shipsInstalledFiles()) {
            addOther(path, file, shipped);
          } else {
            leftOut.add(path);
          }
        });
    if (!leftOut.isEmpty()) {
      runner
          .log()
          .warn(
              String.format(
                  "The CMake project installs files that are not shipped: %s. To ship them, name"
                      + " install in %s, with the targets that make them; to leave a file out"
                      + " quietly, name it in %s.",
                  Text.some(leftOut), Option.CMAKE_TARGETS.element(), Option.SOURCE_EXCLUDES));
    }
    return shipped;
  }

  private void addDeviceFiles(CmakeTarget each, boolean inALibrary) {
    List<String> names = each.deviceFiles().stream().map(Disk::name).toList();
    for (Path file : each.deviceFiles()) {
      if (!Disk.exists(file) || files.containsValue(file)) {
        continue;
      }
      if (project.targets().contains(each.name())) {
        // An object library keeps its sources' folders, which tell files of one name apart.
        boolean repeated = Collections.frequency(names, Disk.name(file)) > 1;
        String folders = repeated ? ".*\\.dir/|.*/" : ".*/";
        String path = "kernels/" + Disk.portable(file).replaceFirst(folders, "");
        Path other = files.put(path, file);
        if (other != null) {
          throw CudaException.of(
              "CMake built two kernels for the path %s: %s and %s. Rename one, or install them into"
                  + " different folders.",
              path, other, file);
        }
      } else if (!inALibrary) {
        String advice =
            "Install it, or name " + each.name() + " in " + Option.CMAKE_TARGETS.element() + ".";
        runner.log().warn("CMake built " + Disk.name(file) + ", which is not shipped. " + advice);
      }
    }
  }

  private void addInstalled(FileApi.Installed rule) {
    boolean isFolder = Disk.isFolder(rule.source());
    Path destination = Path.of("/", rule.destination().replace(":", ""));
    for (Path file : isFolder ? Disk.files(rule.source()) : List.of(rule.source())) {
      Path installed = destination.resolve(rule.source().relativize(file)).normalize();
      String path = Disk.portable(installed).replaceFirst("^/", "");
      if (isWanted(path, file) && (!isFolder || isChosen(path))) {
        files.put(path, file);
      }
    }
  }

  private boolean isWanted(String path, Path file) {
    return (isDeviceCode(file) || !FOR_DEVELOPERS.matcher(path).matches())
        && !PROBE.matcher(Disk.portable(file)).matches()
        && !excludes.matches(file)
        && !excludes.matches(project.sourceFolder().resolve(path));
  }

  /** Most installed folders hold only headers, and then CMake need not be asked. */
  private boolean isChosen(String path) {
    if (chosen == null) {
      chosen = chosenFromFolders();
    }
    return chosen.test(path);
  }

  /**
   * The File API leaves out the patterns of install(DIRECTORY). So CMake runs those rules alone,
   * into a folder of links, and this tells which paths they made.
   */
  private Predicate<String> chosenFromFolders() {
    BuildFolder build = BuildFolder.of(target);
    String script =
        build.entries().stream()
            .filter(entry -> entry.endsWith("cmake_install.cmake"))
            .flatMap(entry -> Disk.read(build.path().resolve(entry)).lines())
            .map(String::strip)
            .filter(line -> line.startsWith("file(INSTALL ") && line.contains(" TYPE DIRECTORY "))
            .collect(Collectors.joining("\n"))
            // A folder that only a target which was not built makes is no error.
            .replace(" TYPE DIRECTORY ", " TYPE DIRECTORY OPTIONAL ")
            .replace("DESTINATION \"" + runner.api().installPrefix() + "/", "DESTINATION \"/");
    if (!script.contains(" REGEX ") && !script.contains(" FILES_MATCHING")) {
      return path -> true;
    }
    Path stage = target.workFolder().resolve("cmake-installed");
    Disk.delete(stage);
    runner.install(Disk.write(stage.resolveSibling("install.cmake"), script), stage);
    return path -> Disk.exists(stage.resolve(path));
  }

  /** A shared library is shipped as a bundled one is, so that the rules apply to it. */
  private void addOther(String path, Path file, List<BuiltFile> shipped) {
    if (!Disk.name(file).matches("(?i).*\\.(dll|dylib|so(\\.\\d+)*)")) {
      String fileName = Disk.name(file).replaceFirst("^\\.", "_");
      shipped.add(other(NativeFile.Kind.RESOURCE, path, file, fileName));
      return;
    }
    String name = CmakeLibraries.runTimeName(file);
    // A library may be installed with links to it.
    if (shipped.stream().noneMatch(each -> each.fileName().equals(name))) {
      shipped.add(other(NativeFile.Kind.DEPENDENCY, name, file, name));
    }
  }

  private BuiltFile other(NativeFile.Kind kind, String name, Path file, String fileName) {
    String inJar = target.options().naming().path(target.project(), target.variant(), name);
    return new BuiltFile(kind, name, file, fileName, inJar, List.of());
  }

  private static List<Architecture> architectures(Path file) {
    return BinaryReader.read(file, file.toString()).architectures();
  }

  /**
   * Files of one name are one kernel for several GPUs. If they are for the same GPU, their folders
   * are part of the name.
   */
  private BuiltFile kernel(Target.Cuda cuda, String path, Path file) {
    String fileName = path.replaceFirst(".*/", "");
    String extension = Disk.name(file).replaceFirst(".*\\.", "");
    List<Architecture> has = architectures(file);
    boolean ambiguous =
        files.entrySet().stream()
            .filter(
                other -> !other.getKey().equals(path) && other.getKey().endsWith("/" + fileName))
            .anyMatch(other -> architectures(other.getValue()).equals(has));
    String name =
        (ambiguous ? path.replaceFirst("^kernels/", "") : fileName)
            .replaceFirst("(\\.cu)?([._](sm|compute)_?\\d+[af]?)?\\.\\w+$", "");
    // PTX and a cubin are for one GPU, which must be one that was asked for.
    List<String> asked = cuda.architectures.stream().map(Architecture::target).toList();
    boolean fits =
        !extension.equals("fatbin") && has.stream().allMatch(own -> asked.contains(own.target()));
    List<Architecture> expected = cuda.architecturesNamed && !fits ? cuda.architectures : List.of();

    String gpu = has.size() == 1 ? has.get(0).toString() : "all";
    Naming naming = target.options().naming();
    String inJar =
        naming
            .kernelPath(target.project(), target.variant(), name, gpu, extension)
            .orElse(Layout.variant(target.project().jarFolder(), target.variant()) + path);
    return new BuiltFile(NativeFile.Kind.KERNEL, name, file, fileName, inJar, expected);
  }
}
