package io.github.cudamaven.core.cmake;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.binary.DynamicTables;
import io.github.cudamaven.core.process.ProcessResult;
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
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What a CMake project makes for shipping besides its shared libraries. Device code is shipped, and
 * other installed files on request; whatever is left out gets a warning.
 */
record InstalledFiles(
    CmakeRunner runner,
    Target target,
    CmakeProject project,
    Excludes excludes,
    FileApi api,
    Log log) {
  InstalledFiles(CmakeRunner runner, Excludes excludes, FileApi api) {
    this(runner, runner.target(), runner.project(), excludes, api, runner.machine().log());
  }

  // What is installed for people who compile against the library, run its programs, or read about
  // it.
  private static final Pattern FOR_DEVELOPERS =
      Pattern.compile(
          "(?i)(.*/)?(include|cmake|pkgconfig|doc|man|licenses)/.*|s?bin/(?!.*\\.dll$).*"
              + "|(?!share/).*\\.(h|hh|hpp|hxx|cuh|inl|a|lib|o|obj|pdb|mod)|.*\\.(cmake|pc)|(.*/)?(LICENSE|COPYING|NOTICE|README)[^/]*");

  // The files with which CMake tried the compilers.
  private static final Pattern PROBE =
      Pattern.compile(".*/CMakeFiles/(\\d+\\.\\d[^/]*|CMakeScratch|CMakeTmp)/.*");

  static boolean isDeviceCode(Path file) {
    return Disk.name(file).matches(".*\\.(ptx|cubin|fatbin|optixir)");
  }

  /** {@code built} are the shipped targets and all that go into them. */
  List<BuiltFile> collect(List<FileApi.CmakeTarget> built) {
    List<FileApi.Installed> rules = api.installed(CmakeSettings.buildType(target));
    Map<String, Path> files = installed(rules);
    List<String> leftOut = new ArrayList<>();
    List<String> ids = built.stream().map(FileApi.CmakeTarget::id).toList();
    for (FileApi.CmakeTarget each : api.targets(CmakeSettings.buildType(target))) {
      addDeviceFiles(each, ids.contains(each.id()), files);
      if (project.shipsInstalledFiles()
          && each.isShared()
          && !ids.contains(each.id())
          && rules.stream().anyMatch(rule -> each.id().equals(rule.targetId()))) {
        leftOut.add("the target " + each.name());
      }
    }
    List<BuiltFile> shipped = new ArrayList<>();
    files.forEach(
        (path, file) -> {
          if (isDeviceCode(file) && Disk.exists(file)) {
            if (target instanceof Target.Cuda cuda) {
              shipped.add(kernel(cuda, path, files));
            }
          } else if (project.shipsInstalledFiles() && Disk.exists(file)) {
            BuiltFile other = other(path, file);
            // A library may be installed with links to it.
            if (other.kind() == NativeFile.Kind.RESOURCE
                || shipped.stream().noneMatch(each -> each.fileName().equals(other.fileName()))) {
              shipped.add(other);
            }
          } else {
            leftOut.add(path + (Disk.exists(file) ? "" : " (not built)"));
          }
        });
    if (!leftOut.isEmpty()) {
      log.warn(
          String.format(
              "The CMake project installs files that are not shipped: %s. To ship them, name"
                  + " install in %s, with the targets that make them; to leave a file out quietly,"
                  + " name it in %s.",
              Text.some(leftOut), Option.CMAKE_TARGETS.element(), Option.SOURCE_EXCLUDES));
    }
    return shipped;
  }

  private void addDeviceFiles(
      FileApi.CmakeTarget each, boolean inALibrary, Map<String, Path> files) {
    for (Path file :
        each.deviceFiles().stream()
            .filter(file -> Disk.exists(file) && !files.containsValue(file))
            .toList()) {
      if (project.targets().contains(each.name())) {
        // An object library keeps its sources' folders.
        String inTarget =
            Disk.portable(file).contains(".dir/")
                ? Disk.portable(file).replaceFirst(".*\\.dir/", "")
                : Disk.name(file);
        String path =
            "kernels/"
                + (each.deviceFiles().stream()
                            .filter(other -> other.endsWith(file.getFileName()))
                            .count()
                        > 1
                    ? inTarget
                    : Disk.name(file));
        Path other = files.put(path, file);
        if (other != null) {
          throw CudaException.of(
              "CMake built two kernels for the path %s: %s and %s. Rename one, or install them into"
                  + " different folders.",
              path, other, file);
        }
      } else if (!inALibrary) {
        log.warn(
            String.format(
                "CMake built %s, which is not shipped. Install it, or name %s in %s.",
                Disk.name(file), each.name(), Option.CMAKE_TARGETS.element()));
      }
    }
  }

  /**
   * By their paths under the prefix. Programs, and the libraries of targets, are not among them.
   */
  private Map<String, Path> installed(List<FileApi.Installed> rules) {
    Map<String, Path> files = new TreeMap<>();
    Predicate<Path> chosen = chosenFromFolders(rules);
    for (FileApi.Installed each : rules) {
      if (each.targetId() == null || isDeviceCode(each.source())) {
        for (Path file :
            Disk.isFolder(each.source()) ? Disk.files(each.source()) : List.of(each.source())) {
          Path path =
              Path.of("/", each.destination().replace(":", ""))
                  .resolve(each.source().relativize(file))
                  .normalize();
          if (!Disk.isFolder(each.source()) || chosen.test(path)) {
            files.put(Disk.portable(path).replaceFirst("^/", ""), file);
          }
        }
      }
    }
    files.values().removeIf(file -> PROBE.matcher(Disk.portable(file)).matches());
    files
        .entrySet()
        .removeIf(
            each ->
                !isDeviceCode(each.getValue()) && FOR_DEVELOPERS.matcher(each.getKey()).matches());
    files
        .entrySet()
        .removeIf(
            each ->
                excludes.matches(each.getValue())
                    || excludes.matches(project.sourceFolder().resolve(each.getKey())));
    return files;
  }

  /**
   * The File API leaves out the patterns of install(DIRECTORY). So CMake runs those rules alone,
   * into a folder of links, and this tells which paths they made.
   */
  private Predicate<Path> chosenFromFolders(List<FileApi.Installed> rules) {
    if (rules.stream().noneMatch(rule -> Disk.isFolder(rule.source()))) {
      return path -> true;
    }
    Path build = CmakeRunner.buildFolder(target);
    List<String> lines =
        new BuildFolder(build)
            .entries().stream()
                .filter(entry -> entry.endsWith("cmake_install.cmake"))
                .flatMap(entry -> Disk.read(build.resolve(entry)).lines())
                .map(String::strip)
                .filter(
                    line -> line.startsWith("file(INSTALL ") && line.contains(" TYPE DIRECTORY "))
                // A folder that only a target which was not built makes is no error.
                .map(line -> line.replace(" TYPE DIRECTORY ", " TYPE DIRECTORY OPTIONAL "))
                .toList();
    if (lines.stream()
        .noneMatch(line -> line.contains(" REGEX ") || line.contains(" FILES_MATCHING"))) {
      return path -> true;
    }
    Path stage = target.workFolder().resolve("cmake-installed");
    Disk.delete(stage);
    String script =
        String.join("\n", lines)
            .replace("DESTINATION \"" + api.installPrefix() + "/", "DESTINATION \"/");
    ProcessResult result =
        runner.run(
            List.of(
                "-DCMAKE_INSTALL_CONFIG_NAME=" + CmakeSettings.buildType(target),
                "-P",
                Disk.write(stage.resolveSibling("install.cmake"), script).toString()),
            "install",
            Map.of("DESTDIR", stage.toString(), "CMAKE_INSTALL_MODE", "ABS_SYMLINK_OR_COPY"));
    if (!result.succeeded()) {
      throw new CudaException(
          "CMake could not list what install(DIRECTORY) installs:", result.tail(10), "");
    }
    return path -> Disk.exists(stage.resolve(Disk.portable(path).replaceFirst("^/", "")));
  }

  /** A shared library is shipped as a bundled one is, so that the rules apply to it. */
  private BuiltFile other(String path, Path file) {
    Naming naming = target.options().naming();
    if (Disk.name(file).matches("(?i).*\\.(dll|dylib|so(\\.\\d+)*)")) {
      String name =
          BinaryReader.tables(file, symbol -> false)
              .map(DynamicTables::soname)
              .orElse(Disk.name(file));
      return new BuiltFile(
          NativeFile.Kind.DEPENDENCY,
          name,
          file,
          name,
          naming.path(target.project(), target.variant(), name),
          List.of());
    }
    return new BuiltFile(
        NativeFile.Kind.RESOURCE,
        path,
        file,
        Disk.name(file).replaceFirst("^\\.", "_"),
        naming.path(target.project(), target.variant(), path),
        List.of());
  }

  private static String withoutEndings(String path) {
    return path.replaceFirst("(\\.cu)?([._](sm|compute)_?\\d+[af]?)?\\.\\w+$", "");
  }

  private static List<Architecture> architectures(Path file) {
    return BinaryReader.read(file, file.toString()).architectures();
  }

  /**
   * Files of one name are one kernel for several GPUs. If they are for the same GPU, their folders
   * are part of the name.
   */
  private BuiltFile kernel(Target.Cuda cuda, String path, Map<String, Path> all) {
    Path file = requireNonNull(all.get(path));
    String fileName = path.replaceFirst(".*/", "");
    String extension = Disk.name(file).replaceFirst(".*\\.", "");
    List<Architecture> has = architectures(file);
    boolean ambiguous =
        all.entrySet().stream()
            .anyMatch(
                other ->
                    !other.getKey().equals(path)
                        && other.getKey().endsWith("/" + fileName)
                        && architectures(other.getValue()).equals(has));
    String name = withoutEndings(ambiguous ? path.replaceFirst("^kernels/", "") : fileName);
    // PTX and a cubin are for one GPU, which must be one that was asked for.
    boolean fits =
        !extension.equals("fatbin")
            && has.stream()
                .allMatch(
                    own ->
                        cuda.architectures.stream()
                            .anyMatch(each -> each.target().equals(own.target())));
    String inJar =
        target
            .options()
            .naming()
            .kernelPath(
                target.project(),
                target.variant(),
                name,
                has.size() == 1 ? has.get(0).toString() : "all",
                extension)
            .orElse(Layout.variant(target.project().jarFolder(), target.variant()) + path);
    return new BuiltFile(
        NativeFile.Kind.KERNEL,
        name,
        file,
        fileName,
        inJar,
        cuda.architecturesNamed && !fits ? cuda.architectures : List.of());
  }
}
