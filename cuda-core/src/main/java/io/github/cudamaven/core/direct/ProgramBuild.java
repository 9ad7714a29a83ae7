package io.github.cudamaven.core.direct;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.compiler.HostToolchain.Link;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput.ObjectFile;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.project.TestSources;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Builds test programs. Each is linked with the objects of the main libraries, so that it can call
 * functions that they do not export.
 */
public record ProgramBuild(Machine machine, Target target, Engine engine) {
  /** A program's file, and the folders of the shared libraries that it needs. */
  public record Program(Path source, Path file, List<Path> libraryFolders) {}

  /**
   * {@code tests} has the programs and the files that they share. {@code siblings} are the names of
   * the main libraries, which need not be linked.
   */
  public List<Program> build(Library tests, List<ObjectFile> main, List<String> siblings) {
    DirectBuild.Plan plan = new DirectBuild(machine, target, engine).plan(tests);
    Map<Path, ObjectFile> programs = new TreeMap<>();
    List<ObjectFile> shared = new ArrayList<>();
    List<Step> compiles = plan.compiles();
    List<ObjectFile> objects = plan.objects();
    for (int i = 0; i < objects.size(); i++) {
      Path source = target.project().resolve(compiles.get(i).inputs().get(0));
      if (TestSources.isProgram(source)) {
        programs.put(source, objects.get(i));
      } else {
        shared.add(objects.get(i));
      }
    }
    shared.addAll(main);
    engine.run(compiles, programs.size());

    Map<String, Optional<Path>> leftOut = new HashMap<>();
    siblings.forEach(name -> leftOut.put(name, Optional.empty()));
    List<Step> links = new ArrayList<>();
    List<Program> built = new ArrayList<>();
    Set<String> names = new HashSet<>(siblings);
    for (Map.Entry<Path, ObjectFile> each : programs.entrySet()) {
      Path source = each.getKey();
      String name = freeName(source, names);
      Library program =
          new Library(
              name,
              List.of(source),
              tests.flags(),
              List.of(),
              tests.modes(),
              null,
              tests.excludes());
      List<ObjectFile> all =
          Stream.concat(Stream.of(each.getValue()), shared.stream()).distinct().toList();
      Path file = target.workFolder().resolve("bin").resolve(machine.host().executable(name));
      Linker linker = new Linker(plan, engine, program, leftOut);
      links.add(linker.link(file, all, Link.Kind.PROGRAM, programs.size()));
      built.add(new Program(source, file, linker.folders));
    }
    engine.run(links, 0);
    // The cache keeps a file's bytes, and not its permissions.
    built.stream()
        .map(Program::file)
        .filter(file -> !Disk.isExecutable(file))
        .forEach(file -> file.toFile().setExecutable(true));
    return built;
  }

  private static String freeName(Path source, Set<String> taken) {
    String stem = Disk.name(source).replaceFirst("\\.\\w+$", "").replaceAll("\\W", "_");
    String name = stem;
    for (int i = 2; !taken.add(name); i++) {
      name = stem + "_" + i;
    }
    return name;
  }
}
