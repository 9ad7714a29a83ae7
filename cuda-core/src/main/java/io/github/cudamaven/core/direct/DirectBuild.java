package io.github.cudamaven.core.direct;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.jni.JniHeaders;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Settings;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.VersionRequest;
import io.github.cudamaven.loader.format.NativeFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Compiles every library of one target together, then links them, each after those that it needs.
 */
public final class DirectBuild {
  // Fixed, so that machines with different core counts make the same objects.
  private static final int UNITY_BATCH = 16;

  private record Plan(
      Library library, BuildTools tools, List<Step> compiles, List<Step> deviceCompiles) {}

  private final Machine machine;
  private final Target target;
  private final Engine engine;
  private final Map<List<Object>, CompileSteps> compilations = new HashMap<>();

  public DirectBuild(Machine machine, Target target, Engine engine) {
    this.machine = machine;
    this.target = target;
    this.engine = engine;
  }

  /** {@code others} are compile steps to run along with the libraries' own. */
  public BuildOutput build(List<Library> libraries, List<Step> others) {
    List<Plan> plans =
        inLinkOrder(libraries).stream()
            .map(this::plan)
            .filter(plan -> !plan.compiles().isEmpty())
            .toList();
    if (plans.isEmpty() && !libraries.isEmpty()) {
      throw new CudaException(
          VersionRequest.PARAMETER
              + " asks for a CPU-only build, which leaves .cu files out, and there is no other"
              + " source. Put the CPU code in a .cpp or .c file, or drop none.");
    }
    List<Step> steps = new ArrayList<>(others);
    plans.forEach(plan -> steps.addAll(plan.compiles()));
    engine.run(steps, plans.size());
    Map<String, Optional<Path>> siblings = new HashMap<>();
    libraries.forEach(library -> siblings.put(library.name(), Optional.empty()));
    BuildOutput built = new BuildOutput(List.of(), engine.filesRead(steps), List.of());
    for (int i = 0; i < plans.size(); i++) {
      Plan plan = plans.get(i);
      boolean needed =
          libraries.stream()
              .anyMatch(
                  other ->
                      !other.name().equals(plan.library().name())
                          && other.settings().links().contains(plan.library().name()));
      built = built.plus(link(plan, siblings, needed, plans.size() - i - 1));
    }
    return built;
  }

  private BuildOutput link(
      Plan plan, Map<String, Optional<Path>> siblings, boolean needed, int later) {
    Library library = plan.library();
    String fileName = target.options().naming().fileName(target.variant(), library.name());
    Path file = target.workFolder().resolve("lib").resolve(fileName);
    LinkedLibraries links = new LinkedLibraries(plan.tools(), engine, library, siblings);
    LinkSteps linker = new LinkSteps(plan.tools(), library, target.workFolder().resolve("link"));
    List<String> objects = new ArrayList<>(outputs(plan.compiles()));
    if (library.modes().contains(Library.Mode.RELOCATABLE) && !plan.deviceCompiles().isEmpty()) {
      Step deviceLink = linker.deviceLink(outputs(plan.deviceCompiles()), links);
      engine.run(List.of(deviceLink), later + 1);
      objects.addAll(deviceLink.outputs());
    }
    // A library that never includes jni.h, or that another links, is there for its C or C++
    // interface.
    boolean jni =
        engine.filesRead(plan.compiles()).stream()
            .anyMatch(read -> read.endsWith("/jni.h") || read.endsWith("\\jni.h"));
    Step link =
        linker.link(
            file,
            objects,
            links,
            (jni && !needed)
                || (!library.exports().isEmpty() && !plan.tools().compiler().isMsvc()));
    engine.run(List.of(link), later);
    siblings.put(library.name(), Optional.of(file));
    BuiltFile result =
        new BuiltFile(
            NativeFile.Kind.LIBRARY,
            library.name(),
            file,
            fileName,
            target.options().naming().path(target.project(), target.variant(), fileName),
            plan.deviceCompiles().isEmpty() ? List.of() : target.architectures());
    return new BuildOutput(List.of(result), engine.filesRead(List.of(link)), links.folders);
  }

  private static List<String> outputs(List<Step> steps) {
    return steps.stream().map(step -> step.outputs().get(0)).toList();
  }

  private Plan plan(Library library) {
    BuildTools tools =
        new BuildTools(machine, target, target.compilers().apply(library.hostCompiler()));
    CompileSteps compilation = compilation(tools, library);
    boolean cuda = target.toolkit() != null;
    List<Step> compiles = new ArrayList<>();
    List<Path> deviceFiles = new ArrayList<>();
    for (Path file : library.compiledFiles(cuda)) {
      String name = Disk.name(file);
      if (name.endsWith(".cu")
          || (cuda && library.modes().contains(Library.Mode.CPP_AS_CUDA) && !name.endsWith(".c"))) {
        deviceFiles.add(file);
      } else {
        compiles.add(compilation.host(file));
      }
    }
    if (!deviceFiles.isEmpty() && tools.compiler().isMinGw()) {
      throw new CudaException(
          "The library "
              + library.name()
              + " has CUDA sources and MinGW as its <hostCompiler>. nvcc works with MSVC only, and"
              + " their objects must not be linked together. Make the CUDA part a <library> of its"
              + " own with a C interface, and name that in this one's <links>.");
    }
    List<Step> device = new ArrayList<>();
    List<String> action =
        library.modes().contains(Library.Mode.RELOCATABLE)
            ? List.of("-rdc=true", "-c")
            : List.of("-c");
    boolean unity = library.modes().contains(Library.Mode.UNITY) && deviceFiles.size() > 1;
    for (int i = 0; i < deviceFiles.size(); i += unity ? UNITY_BATCH : 1) {
      List<Path> batch =
          deviceFiles.subList(i, Math.min(deviceFiles.size(), i + (unity ? UNITY_BATCH : 1)));
      Path source = unity ? unityFile(library.name() + "-" + i / UNITY_BATCH, batch) : batch.get(0);
      String label =
          Disk.name(batch.get(0))
              + (batch.size() > 1 ? " and " + (batch.size() - 1) + " more" : "");
      device.add(
          compilation.device(
              label,
              source,
              compilation.output(source, tools.compiler().isMsvc() ? ".obj" : ".o"),
              target.architectures(),
              action));
    }
    compiles.addAll(device);
    return new Plan(library, tools, compiles, device);
  }

  private Path unityFile(String name, List<Path> batch) {
    Path folder = target.workFolder().resolve("unity");
    return Disk.write(
        folder.resolve(name + ".cu"),
        batch.stream()
            .peek(ShellGuard::checkQuoted)
            .map(file -> "#include \"" + Disk.portable(folder.relativize(file)) + "\"\n")
            .collect(joining()));
  }

  /** Libraries with the same settings and folders share their objects. */
  private CompileSteps compilation(BuildTools tools, Library library) {
    Settings settings = library.settings();
    List<Path> folders =
        Stream.concat(library.sourceFolders().stream(), Stream.of(target.project().jniHeaders()))
            .toList();
    List<Object> key =
        List.of(
            settings.defines(),
            settings.includeFolders(),
            settings.nvccOptions(),
            settings.compilerOptions(),
            folders,
            library.modes(),
            tools.compiler().path());
    return compilations.computeIfAbsent(
        key,
        unused ->
            new CompileSteps(
                tools,
                settings,
                target.workFolder().resolve("obj").resolve(library.name()),
                folders,
                JniHeaders.jdkFolders(machine.host(), target.platform(), target.workFolder())));
  }

  private static List<Library> inLinkOrder(List<Library> libraries) {
    List<Library> ordered = new ArrayList<>();
    List<Library> rest = new ArrayList<>(libraries);
    while (!rest.isEmpty()) {
      Library next =
          rest.stream()
              .filter(
                  library ->
                      rest.stream()
                          .noneMatch(
                              other ->
                                  !other.name().equals(library.name())
                                      && library.settings().links().contains(other.name())))
              .findFirst()
              .orElseThrow(
                  () ->
                      new CudaException(
                          "The <links> of these libraries form a cycle: "
                              + Text.join(rest.stream().map(Library::name).toList())
                              + ". Move what they share into a library of its own."));
      rest.removeIf(library -> library.name().equals(next.name()));
      ordered.add(next);
    }
    return ordered;
  }
}
