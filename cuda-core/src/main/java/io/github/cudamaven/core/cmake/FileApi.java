package io.github.cudamaven.core.cmake;

import com.google.gson.annotations.SerializedName;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.inputs.OptionWords;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what CMake's File API says about a configured build. */
final class FileApi {
  /** What an install() rule copies: a file or a folder, or the file of a target. */
  record Installed(Path source, String destination, @Nullable String targetId) {}

  /**
   * A target, with the arguments of its compiles and of its link. {@code deviceFiles} are the PTX
   * and other device code that it makes.
   */
  record CmakeTarget(
      String id,
      String name,
      String type,
      @Nullable Path artifact,
      List<Path> deviceFiles,
      List<String> dependencies,
      List<String> compileOptions,
      List<String> linkOptions) {
    /** The folders that its link takes libraries from. */
    Stream<Path> libraryFolders() {
      return linkOptions.stream()
          .map(word -> word.replaceFirst("^([-/]LIBPATH:|-L)", ""))
          .filter(word -> new File(word).isAbsolute())
          .map(Path::of)
          .map(path -> Disk.isFolder(path) ? path : Disk.parent(path));
    }

    boolean isShared() {
      return type.equals("SHARED_LIBRARY") || type.equals("MODULE_LIBRARY");
    }
  }

  // The parts of the replies that are used, under CMake's names. A list that is absent is null.
  private record Index(Replies reply) {}

  private record Replies(@SerializedName(CLIENT) Map<String, Reference> ours) {}

  private record Reference(@Nullable String jsonFile, String id) {}

  private record Codemodel(List<BuildType> configurations, Map<String, String> paths) {}

  private record BuildType(String name, List<Reference> targets, List<Reference> directories) {}

  private record Directory(@Nullable List<Installer> installers) {}

  /** A path is a text, or an object with the keys from and to. */
  private record Installer(
      String type,
      @Nullable String destination,
      @Nullable List<Object> paths,
      @Nullable String targetId,
      boolean isExcludeFromAll) {}

  private record TargetReply(
      String id,
      String name,
      String type,
      @Nullable List<FileReply> artifacts,
      @Nullable List<FileReply> sources,
      @Nullable List<Reference> dependencies,
      @Nullable List<CompileGroup> compileGroups,
      @Nullable Link link) {}

  private record CompileGroup(
      @Nullable List<Fragment> compileCommandFragments, @Nullable List<FileReply> includes) {}

  private record Link(@Nullable List<Fragment> commandFragments) {}

  private record Fragment(String fragment) {}

  private record FileReply(@Nullable String path, boolean isCMake, boolean isGenerated) {}

  private record CmakeFiles(Map<String, String> paths, List<FileReply> inputs) {}

  private record Cache(List<CacheEntry> entries) {}

  private record CacheEntry(String name, String value) {}

  private record Toolchains(List<Toolchain> toolchains) {}

  private record Toolchain(String language, Compiler compiler) {}

  private record Compiler(@Nullable String path, @Nullable Implicit implicit) {}

  private record Implicit(@Nullable List<String> includeDirectories) {}

  private static final String CLIENT = "client-cuda-maven";
  private static final List<String> QUERIES =
      List.of("codemodel-v2", "cache-v2", "toolchains-v1", "cmakeFiles-v1");

  private final Path build;
  private final Path replies;
  private final Map<String, List<CmakeTarget>> targets = new HashMap<>();

  FileApi(Path build) {
    this.build = build;
    this.replies = build.resolve(".cmake/api/v1/reply");
  }

  void ask() {
    QUERIES.forEach(
        query -> Disk.write(build.resolve(".cmake/api/v1/query/" + CLIENT).resolve(query), ""));
  }

  private static BuildType configuration(Codemodel model, String buildType) {
    return model.configurations().stream()
        .filter(each -> each.name().equalsIgnoreCase(buildType))
        .findFirst()
        .orElse(model.configurations().get(0));
  }

  List<CmakeTarget> targets(String buildType) {
    // Each answer of CMake's has an index with a name of its own.
    return targets.computeIfAbsent(
        buildType + indexes(),
        key -> {
          Codemodel model = reply("codemodel-v2", Codemodel.class);
          Path source = Path.of(model.paths().get("source"));
          return configuration(model, buildType).targets().stream()
              .map(each -> target(read(each, TargetReply.class), source))
              .toList();
        });
  }

  boolean hasAnswered() {
    return !indexes().isEmpty();
  }

  private List<Path> indexes() {
    return Disk.children(replies, name -> name.startsWith("index-"));
  }

  String installPrefix() {
    return reply("cache-v2", Cache.class).entries().stream()
        .filter(entry -> entry.name().equals("CMAKE_INSTALL_PREFIX"))
        .map(CacheEntry::value)
        .findFirst()
        .orElse("");
  }

  /** CMake reports these from 3.21 on. */
  List<Installed> installed(String buildType) {
    Codemodel model = reply("codemodel-v2", Codemodel.class);
    String prefix = installPrefix();
    List<Installed> found = new ArrayList<>();
    for (Reference directory : configuration(model, buildType).directories()) {
      List<Installer> installers =
          directory.jsonFile() == null ? null : read(directory, Directory.class).installers();
      for (Installer each : orEmpty(installers)) {
        if (each.type().matches("file|directory|target|importedRuntimeArtifacts")
            && !each.isExcludeFromAll()) {
          Path base = each.type().equals("target") ? build : Path.of(model.paths().get("source"));
          for (Object path : orEmpty(each.paths())) {
            Path source =
                base.resolve(
                        String.valueOf(path instanceof Map<?, ?> pair ? pair.get("from") : path))
                    .normalize();
            Object name = path instanceof Map<?, ?> pair ? pair.get("to") : Disk.name(source);
            found.add(
                new Installed(
                    source,
                    (each.destination() + "/" + name)
                        .replaceFirst("^" + Pattern.quote(prefix + "/"), ""),
                    each.targetId()));
          }
        }
      }
    }
    return found;
  }

  /** A custom target lists the output of each command that it runs as OUTPUT.rule. */
  private List<Path> deviceFiles(TargetReply target, Path source) {
    Stream<Path> made =
        target.type().equals("UTILITY")
            ? orEmpty(target.sources()).stream()
                .filter(FileReply::isGenerated)
                .map(
                    each ->
                        source.resolve(String.valueOf(each.path()).replaceFirst("\\.rule$", "")))
            : orEmpty(target.artifacts()).stream().map(each -> build.resolve(each.path()));
    return made.map(Path::normalize).filter(InstalledFiles::isDeviceCode).distinct().toList();
  }

  private CmakeTarget target(TargetReply target, Path source) {
    List<String> compile = new ArrayList<>();
    for (CompileGroup group : orEmpty(target.compileGroups())) {
      compile.addAll(words(group.compileCommandFragments()));
      orEmpty(group.includes()).forEach(include -> compile.add("-I" + include.path()));
    }
    List<String> link = new ArrayList<>();
    if (target.link() != null) {
      link.addAll(words(target.link().commandFragments()));
    }
    // The first artifact is the library; an import library and a PDB may follow.
    List<FileReply> artifacts = orEmpty(target.artifacts());
    Path artifact = artifacts.isEmpty() ? null : build.resolve(artifacts.get(0).path()).normalize();
    List<String> dependencies = orEmpty(target.dependencies()).stream().map(Reference::id).toList();
    return new CmakeTarget(
        target.id(),
        target.name(),
        target.type(),
        artifact,
        deviceFiles(target, source),
        dependencies,
        compile,
        link);
  }

  private static List<String> words(@Nullable List<Fragment> fragments) {
    return orEmpty(fragments).stream()
        .flatMap(each -> OptionWords.split(each.fragment()).stream())
        .toList();
  }

  /** The folders that the compilers search by themselves, as they told CMake. */
  List<String> implicitIncludeFolders() {
    return reply("toolchains-v1", Toolchains.class).toolchains().stream()
        .map(each -> each.compiler().implicit())
        .filter(Objects::nonNull)
        .flatMap(each -> orEmpty(each.includeDirectories()).stream())
        .toList();
  }

  /** The compilers of the project's languages. */
  List<String> compilers() {
    return reply("toolchains-v1", Toolchains.class).toolchains().stream()
        .map(each -> each.compiler().path())
        .filter(Objects::nonNull)
        .toList();
  }

  /** The project's own files that the configure step read, wherever they are. */
  List<String> scripts() {
    CmakeFiles files = reply("cmakeFiles-v1", CmakeFiles.class);
    Path source = Path.of(files.paths().get("source"));
    return files.inputs().stream()
        .filter(input -> !input.isCMake() && !input.isGenerated())
        .map(input -> source.resolve(input.path()).toString())
        .distinct()
        .toList();
  }

  /** Every nvcc that the project settled on, by the variable that holds it. */
  Map<String, Path> cudaCompilers() {
    Map<String, Path> compilers = new TreeMap<>();
    for (CacheEntry entry : reply("cache-v2", Cache.class).entries()) {
      if (entry.name().matches("CUDA(Toolkit)?_NVCC_EXECUTABLE")) {
        compilers.put(entry.name(), Path.of(entry.value()));
      }
    }
    for (Toolchain toolchain : reply("toolchains-v1", Toolchains.class).toolchains()) {
      if (toolchain.language().equals("CUDA") && toolchain.compiler().path() != null) {
        compilers.put("CMAKE_CUDA_COMPILER", Path.of(toolchain.compiler().path()));
      }
    }
    compilers.values().removeIf(path -> !Disk.isFile(path));
    return compilers;
  }

  private <T> T reply(String query, Class<T> type) {
    List<Path> indexes = indexes();
    Reference answer = null;
    if (!indexes.isEmpty()) {
      Index index = Json.parse(Disk.read(indexes.get(indexes.size() - 1)), Index.class);
      answer = index.reply().ours().get(query);
    }
    if (answer == null || answer.jsonFile() == null) {
      throw new CudaException(
          "CMake did not answer the File API query " + query + ". Install CMake 3.20 or later.");
    }
    return read(answer, type);
  }

  private <T> T read(Reference reference, Class<T> type) {
    return Json.parse(Disk.read(replies.resolve(reference.jsonFile())), type);
  }

  private static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}
