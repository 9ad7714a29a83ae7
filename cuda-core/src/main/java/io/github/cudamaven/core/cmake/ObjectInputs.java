package io.github.cudamaven.core.cmake;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.DependencyTable;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the objects in a build folder were made from. Each depfile is read by one build only. */
final class ObjectInputs {
  /** {@code context} is a hash of all that goes into the table besides the depfiles. */
  private record Stored(String context, DependencyTable byVersion) {}

  private final Target target;
  private final Path build;
  private final List<String> sources;
  private final Path stateFile;
  private final Stored stored;
  private String context = "";
  private Map<String, Dependencies> byVersion = Map.of();

  /** {@code sources} stand in for the depfile of a compiler that writes none, as with MSVC. */
  ObjectInputs(Target target, Path build, List<String> sources) {
    this.target = target;
    this.build = build;
    this.sources = sources;
    stateFile = target.workFolder().resolve("cmake-inputs.state");
    stored = Json.recall(stateFile, Stored.class).orElse(new Stored("", DependencyTable.EMPTY));
  }

  /** Relative paths in the result start at the top of the checkout. */
  Map<Path, Dependencies> of(List<Path> objects, FileApi api) {
    OptionWords options =
        new OptionWords(
            api.targets(CmakeSettings.buildType(target)).stream()
                .flatMap(each -> each.compileOptions().stream())
                .toList(),
            build);
    List<String> searchPath = CmakeOutputs.absolute(build, options.includeFolders());
    searchPath.addAll(api.implicitIncludeFolders());
    Dependencies.Coverage coverage =
        options.readUnlistedFiles()
            ? Dependencies.Coverage.INCOMPLETE
            : Dependencies.Coverage.WITHOUT_ASSEMBLER;
    Path root = target.project().folders().root();
    String now =
        Hashes.of(
            List.of(List.of(root, searchPath, options.files(), coverage, sources).toString()));
    Map<String, Dependencies> before = now.equals(context) ? byVersion : Map.of();
    DependencyTable earlier =
        now.equals(stored.context()) ? stored.byVersion() : DependencyTable.EMPTY;
    context = now;
    byVersion = new HashMap<>();

    UnaryOperator<String> spellings = Dependencies.spellings(build, root);
    Map<Path, Dependencies> inputs = new HashMap<>();
    for (Path object : objects) {
      String version = CmakeOutputs.key(object);
      Dependencies known =
          before.containsKey(version) ? before.get(version) : earlier.find(version);
      if (known == null) {
        List<String> read = new ArrayList<>(headers(object));
        read.addAll(options.files());
        known = Dependencies.of(read, searchPath, coverage, spellings);
      }
      byVersion.put(version, known);
      inputs.put(object, known);
    }
    return inputs;
  }

  /** The files in an object's depfile. FindCUDA keeps its list in a CMake file. */
  private Collection<String> headers(Path object) {
    Path depfile = object.resolveSibling(Disk.name(object) + ".d");
    Path list = object.resolveSibling(Disk.name(object) + ".depend");
    if (Files.exists(depfile)) {
      return Depfile.make(Disk.read(depfile));
    }
    if (Files.exists(list)) {
      Matcher quoted = Pattern.compile("(?m)^ \"(.*)\"$").matcher(Disk.read(list));
      return quoted.results().map(match -> match.group(1)).toList();
    }
    return sources;
  }

  /** Keeps the last result for the next build. */
  void save() {
    if (!context.equals(stored.context())
        || !byVersion.keySet().equals(stored.byVersion().rows().keySet())) {
      Json.remember(stateFile, new Stored(context, DependencyTable.of(byVersion)));
    }
  }
}
