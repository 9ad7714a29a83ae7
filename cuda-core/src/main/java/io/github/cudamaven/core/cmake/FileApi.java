package io.github.cudamaven.core.cmake;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.inputs.OptionWords;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what CMake's File API says about a configured build, under the names in its manual. */
record FileApi(Path build) {
  private static final String CLIENT = "client-cuda-maven";
  private static final String REPLIES = ".cmake/api/v1/reply";

  /** What an install() rule copies: a file or a folder, or with an id the file of that target. */
  record Installed(Path source, String destination, String targetId) {}

  /** {@code deviceFiles} are the PTX and other device code that it makes. */
  record CmakeTarget(
      String id,
      String name,
      String type,
      @Nullable Path artifact,
      List<Path> deviceFiles,
      List<String> dependencies,
      List<String> compileOptions,
      List<String> linkOptions) {
    boolean isShared() {
      return type.equals("SHARED_LIBRARY") || type.equals("MODULE_LIBRARY");
    }
  }

  /** A part of a reply. A path of keys, such as "sources/path", leads into each item of a list. */
  private record Part(JsonElement json) {
    List<Part> all(String path) {
      String[] keys = path.split("/", 2);
      JsonElement value = json.isJsonObject() ? json.getAsJsonObject().get(keys[0]) : null;
      List<Part> found = new ArrayList<>();
      if (value != null) {
        for (JsonElement item : value instanceof JsonArray list ? list : List.of(value)) {
          found.addAll(keys.length == 1 ? List.of(new Part(item)) : new Part(item).all(keys[1]));
        }
      }
      return found;
    }

    List<String> texts(String path) {
      return all(path).stream().map(part -> part.json.getAsString()).toList();
    }

    /** Empty if there is none. */
    String text(String path) {
      return String.join("", texts(path));
    }

    boolean is(String key) {
      return text(key).equals("true");
    }
  }

  void ask() {
    for (String query : List.of("codemodel-v2", "cache-v2", "toolchains-v1", "cmakeFiles-v1")) {
      Disk.write(build.resolve(".cmake/api/v1/query/" + CLIENT).resolve(query), "");
    }
  }

  boolean hasAnswered() {
    return !indexes().isEmpty();
  }

  /** The plugin's generators have only one configuration. */
  List<CmakeTarget> targets() {
    Part model = reply("codemodel-v2");
    Path source = Path.of(model.text("paths/source"));
    return model.texts("configurations/targets/jsonFile").stream()
        .map(file -> target(read(file), source))
        .toList();
  }

  private CmakeTarget target(Part target, Path source) {
    List<String> compile = words(target.texts("compileGroups/compileCommandFragments/fragment"));
    target.texts("compileGroups/includes/path").forEach(folder -> compile.add("-I" + folder));
    // The first artifact is the library; an import library and a PDB may follow.
    List<Path> artifacts =
        target.texts("artifacts/path").stream().map(build::resolve).map(Path::normalize).toList();
    // A custom target lists the output of each command that it runs as OUTPUT.rule.
    Stream<Path> made =
        target.text("type").equals("UTILITY")
            ? target.all("sources").stream()
                .filter(each -> each.is("isGenerated"))
                .map(each -> source.resolve(each.text("path").replaceFirst("\\.rule$", "")))
            : artifacts.stream();
    return new CmakeTarget(
        target.text("id"),
        target.text("name"),
        target.text("type"),
        artifacts.isEmpty() ? null : artifacts.get(0),
        made.map(Path::normalize).filter(InstalledFiles::isDeviceCode).distinct().toList(),
        target.texts("dependencies/id"),
        compile,
        words(target.texts("link/commandFragments/fragment")));
  }

  private static List<String> words(List<String> fragments) {
    List<String> words = new ArrayList<>();
    fragments.forEach(fragment -> words.addAll(OptionWords.split(fragment)));
    return words;
  }

  /** CMake reports these from 3.21 on. */
  List<Installed> installed() {
    Part model = reply("codemodel-v2");
    List<Part> rules =
        model.texts("configurations/directories/jsonFile").stream()
            .flatMap(file -> read(file).all("installers").stream())
            .filter(
                rule -> rule.text("type").matches("file|directory|target|importedRuntimeArtifacts"))
            .filter(rule -> !rule.is("isExcludeFromAll"))
            .toList();
    String prefix = rules.isEmpty() ? "" : "^" + Pattern.quote(installPrefix() + "/");
    List<Installed> found = new ArrayList<>();
    for (Part rule : rules) {
      Path base = rule.text("type").equals("target") ? build : Path.of(model.text("paths/source"));
      for (Part path : rule.all("paths")) {
        boolean renamed = path.json.isJsonObject();
        Path source =
            base.resolve(renamed ? path.text("from") : path.json.getAsString()).normalize();
        String to =
            rule.text("destination") + "/" + (renamed ? path.text("to") : Disk.name(source));
        found.add(new Installed(source, to.replaceFirst(prefix, ""), rule.text("targetId")));
      }
    }
    return found;
  }

  String makeProgram() {
    return cacheEntries().getOrDefault("CMAKE_MAKE_PROGRAM", "ninja");
  }

  String installPrefix() {
    return cacheEntries().getOrDefault("CMAKE_INSTALL_PREFIX", "");
  }

  private Map<String, String> cacheEntries() {
    Map<String, String> entries = new TreeMap<>();
    reply("cache-v2")
        .all("entries")
        .forEach(each -> entries.put(each.text("name"), each.text("value")));
    return entries;
  }

  /** The folders that the compilers search by themselves, as they told CMake. */
  List<String> implicitIncludeFolders() {
    return reply("toolchains-v1").texts("toolchains/compiler/implicit/includeDirectories");
  }

  /** The compilers of the project's languages. */
  List<String> compilers() {
    return reply("toolchains-v1").texts("toolchains/compiler/path");
  }

  /** Every nvcc that the project settled on, by the variable that holds it. */
  Map<String, String> cudaCompilers() {
    Map<String, String> compilers = cacheEntries();
    compilers.keySet().retainAll(List.of("CUDA_NVCC_EXECUTABLE", "CUDAToolkit_NVCC_EXECUTABLE"));
    reply("toolchains-v1").all("toolchains").stream()
        .filter(toolchain -> toolchain.text("language").equals("CUDA"))
        .forEach(cuda -> compilers.put("CMAKE_CUDA_COMPILER", cuda.text("compiler/path")));
    compilers.values().removeIf(path -> !Disk.isFile(Path.of(path)));
    return compilers;
  }

  /** The project's own files that the configure step read, wherever they are. */
  Stream<Path> scripts() {
    Part files = reply("cmakeFiles-v1");
    Path source = Path.of(files.text("paths/source"));
    return files.all("inputs").stream()
        .filter(input -> !input.is("isCMake") && !input.is("isGenerated"))
        .map(input -> source.resolve(input.text("path")));
  }

  private List<Path> indexes() {
    return Disk.children(build.resolve(REPLIES), name -> name.startsWith("index-"));
  }

  private Part reply(String query) {
    List<Path> indexes = indexes();
    String key = "reply/" + CLIENT + "/" + query + "/jsonFile";
    String file =
        indexes.isEmpty() ? "" : read(Disk.name(indexes.get(indexes.size() - 1))).text(key);
    if (file.isEmpty()) {
      throw new CudaException(
          "CMake did not answer the File API query " + query + ". Install CMake 3.20 or later.");
    }
    return read(file);
  }

  private Part read(String file) {
    return new Part(Json.parse(Disk.read(build.resolve(REPLIES).resolve(file)), JsonElement.class));
  }
}
