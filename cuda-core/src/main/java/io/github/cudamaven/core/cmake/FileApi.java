package io.github.cudamaven.core.cmake;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.UserInput;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads what CMake's File API says about a configured build. */
final class FileApi {
  /** A target. {@code linked} has the files on its link line. */
  record CmakeTarget(
      String id,
      String name,
      String type,
      @Nullable Path artifact,
      List<String> dependencies,
      List<Path> linked) {
    boolean isShared() {
      return type.equals("SHARED_LIBRARY") || type.equals("MODULE_LIBRARY");
    }
  }

  private static final List<String> QUERIES =
      List.of("codemodel-v2", "cache-v2", "toolchains-v1", "cmakeFiles-v1");

  private final Path build;
  private final Path replies;

  FileApi(Path build) {
    this.build = build;
    this.replies = build.resolve(".cmake/api/v1/reply");
  }

  void ask() {
    QUERIES.forEach(
        query ->
            Disk.write(build.resolve(".cmake/api/v1/query/client-cuda-maven").resolve(query), ""));
  }

  List<CmakeTarget> targets(String buildType) {
    List<JsonObject> configurations = objects(reply("codemodel-v2"), "configurations");
    JsonObject configuration =
        configurations.stream()
            .filter(each -> text(each, "name").equalsIgnoreCase(buildType))
            .findFirst()
            .orElse(configurations.get(0));
    return objects(configuration, "targets").stream()
        .map(entry -> target(read(text(entry, "jsonFile"))))
        .toList();
  }

  private CmakeTarget target(JsonObject target) {
    List<Path> linked = new ArrayList<>();
    for (JsonObject fragment :
        target.has("link")
            ? objects(target.getAsJsonObject("link"), "commandFragments")
            : List.<JsonObject>of()) {
      String word =
          UserInput.unquoted(text(fragment, "fragment").replaceFirst("^(-L|[-/]LIBPATH:)", ""));
      if (!text(fragment, "role").equals("flags") && new File(word).isAbsolute()) {
        linked.add(Path.of(word));
      }
    }
    // The first artifact is the library; an import library and a PDB may follow.
    Path artifact =
        objects(target, "artifacts").stream()
            .findFirst()
            .map(each -> build.resolve(text(each, "path")).normalize())
            .orElse(null);
    return new CmakeTarget(
        text(target, "id"),
        text(target, "name"),
        text(target, "type"),
        artifact,
        objects(target, "dependencies").stream().map(each -> text(each, "id")).toList(),
        linked);
  }

  /** The project's own files that the configure step read, wherever they are. */
  List<String> scripts() {
    JsonObject files = reply("cmakeFiles-v1");
    Path source = Path.of(text(files.getAsJsonObject("paths"), "source"));
    return objects(files, "inputs").stream()
        .filter(input -> !input.has("isCMake") && !input.has("isGenerated"))
        .map(input -> source.resolve(text(input, "path")).toString())
        .distinct()
        .toList();
  }

  /** Every nvcc that the project settled on, by the variable that holds it. */
  Map<String, Path> cudaCompilers() {
    Map<String, Path> compilers = new TreeMap<>();
    for (JsonObject entry : objects(reply("cache-v2"), "entries")) {
      if (text(entry, "name").matches("CUDA(Toolkit)?_NVCC_EXECUTABLE")) {
        compilers.put(text(entry, "name"), Path.of(text(entry, "value")));
      }
    }
    for (JsonObject toolchain : objects(reply("toolchains-v1"), "toolchains")) {
      if (text(toolchain, "language").equals("CUDA")) {
        compilers.put(
            "CMAKE_CUDA_COMPILER", Path.of(text(toolchain.getAsJsonObject("compiler"), "path")));
      }
    }
    compilers.values().removeIf(path -> !Files.isRegularFile(path));
    return compilers;
  }

  private JsonObject reply(String query) {
    return Disk.children(replies).stream()
        .map(Disk::name)
        .filter(name -> name.startsWith("index-"))
        .max(Comparator.naturalOrder())
        .map(this::read)
        .map(
            index ->
                index
                    .getAsJsonObject("reply")
                    .getAsJsonObject("client-cuda-maven")
                    .getAsJsonObject(query))
        .filter(reply -> reply.has("jsonFile"))
        .map(reply -> read(text(reply, "jsonFile")))
        .orElseThrow(
            () ->
                new CudaException(
                    "CMake did not answer the File API query "
                        + query
                        + ". Install CMake 3.20 or later."));
  }

  private JsonObject read(String name) {
    return JsonParser.parseString(Disk.read(replies.resolve(name))).getAsJsonObject();
  }

  private static List<JsonObject> objects(JsonObject parent, String name) {
    return parent.has(name)
        ? parent.getAsJsonArray(name).asList().stream().map(JsonElement::getAsJsonObject).toList()
        : List.of();
  }

  private static String text(JsonObject parent, String name) {
    return parent.has(name) ? parent.get(name).getAsString() : "";
  }
}
