package io.github.cudamaven.core.direct;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.compiler.DeviceCompiler;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.compiler.HostToolchain.Link;
import io.github.cudamaven.core.compiler.Nvcc;
import io.github.cudamaven.core.compiler.ShellGuard;
import io.github.cudamaven.core.compiler.SourceGroup;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.inputs.FilesRead;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.jni.JniHeaders;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuildOutput.ObjectFile;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Naming;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.NativeFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Compiles every library of one target together, then links them, each after those that it needs.
 */
public final class DirectBuild {
  // Fixed, so that machines with different core counts make the same objects.
  private static final int UNITY_BATCH = 16;

  record Plan(
      Library library, HostToolchain host, List<Step> hostCompiles, List<Step> deviceCompiles) {
    List<Step> compiles() {
      return Stream.concat(hostCompiles.stream(), deviceCompiles.stream()).toList();
    }

    /** In the order of {@link #compiles}. */
    List<ObjectFile> objects() {
      List<ObjectFile> objects = new ArrayList<>();
      hostCompiles.forEach(step -> objects.add(new ObjectFile(step.outputs().get(0), false)));
      deviceCompiles.forEach(step -> objects.add(new ObjectFile(step.outputs().get(0), true)));
      return objects;
    }

    Plan with(SharedSources shared) {
      return new Plan(library, host, shared.resolve(hostCompiles), shared.resolve(deviceCompiles));
    }
  }

  private final Machine machine;
  private final Target target;
  private final Engine engine;
  private final Map<List<Object>, SourceGroup> groups = new HashMap<>();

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
          Option.CUDA_VERSION
              + " asks for a CPU-only build, which leaves .cu files out, and there is no other"
              + " source. Put the CPU code in a .cpp or .c file, or drop none.");
    }
    List<Step> steps = new ArrayList<>(others);
    SharedSources shared = new SharedSources(engine);
    for (Plan plan : plans) {
      List<String> includes =
          flags(plan.library()).includeFolders().stream().map(target.project()::argument).toList();
      steps.addAll(
          shared.firstOfTheirKind(plan.compiles(), options(plan.host(), plan.library()), includes));
    }
    engine.run(steps, plans.size());
    plans = plans.stream().map(plan -> plan.with(shared)).toList();
    plans.forEach(plan -> steps.addAll(plan.compiles()));
    engine.run(steps, plans.size());
    Map<String, Optional<Path>> siblings = new HashMap<>();
    libraries.forEach(library -> siblings.put(library.name(), Optional.empty()));
    BuildOutput built = new BuildOutput(List.of(), engine.filesRead(steps), List.of());
    for (int i = 0; i < plans.size(); i++) {
      Plan plan = plans.get(i);
      boolean needed = libraries.stream().anyMatch(other -> other.links(plan.library()));
      built = built.plus(link(plan, siblings, needed, plans.size() - i - 1));
      Flags flags = plan.library().flags();
      for (List<String> options : List.of(flags.compilerOptions(), flags.nvccOptions())) {
        built = built.compiledWith(new OptionWords(options, target.project().basedir()));
      }
    }
    return built;
  }

  private BuildOutput link(
      Plan plan, Map<String, Optional<Path>> siblings, boolean needed, int later) {
    Library library = plan.library();
    Naming naming = target.options().naming();
    String fileName = naming.fileName(target.variant(), library.name());
    Path file = target.workFolder().resolve("lib").resolve(fileName);
    // A library that never includes jni.h, or that another links, is there for its C or C++
    // interface.
    boolean jni =
        engine.filesRead(plan.compiles()).files().stream()
            .anyMatch(read -> read.endsWith("/jni.h"));
    Link.Kind kind = jni && !needed ? Link.Kind.JNI_LIBRARY : Link.Kind.LIBRARY;
    Linker linker = new Linker(plan, engine, library, siblings);
    Step link = linker.link(file, plan.objects(), kind, later + 1);
    engine.run(List.of(link), later);
    siblings.put(library.name(), Optional.of(file));

    List<Architecture> expected =
        target instanceof Target.Cuda cuda && !plan.deviceCompiles().isEmpty()
            ? cuda.architectures
            : List.of();
    String path = naming.path(target.project(), target.variant(), fileName);
    BuiltFile built =
        new BuiltFile(NativeFile.Kind.LIBRARY, library.name(), file, fileName, path, expected);
    FilesRead read = engine.filesRead(List.of(link));
    return new BuildOutput(List.of(built), read, linker.folders, null, plan.objects(), List.of());
  }

  Plan plan(Library library) {
    HostToolchain host = HostToolchain.of(machine, target, target.compiler(library.hostCompiler()));
    SourceGroup group = group(host, library);
    List<Path> files = new ArrayList<>(library.compiledFiles(target instanceof Target.Cuda));
    List<Step> device = List.of();
    if (target instanceof Target.Cuda cuda) {
      String extensions =
          library.modes().contains(Library.Mode.CPP_AS_CUDA) ? "cu|cpp|cc|cxx" : "cu";
      Predicate<Path> isCuda = file -> Disk.name(file).matches("(?i).*\\.(" + extensions + ")");
      device = deviceCompiles(cuda, host, library, files.stream().filter(isCuda).toList());
      files.removeIf(isCuda);
    }
    return new Plan(
        library, host, files.stream().map(file -> host.compile(group, file)).toList(), device);
  }

  private List<Step> deviceCompiles(
      Target.Cuda cuda, HostToolchain host, Library library, List<Path> files) {
    if (!files.isEmpty() && host.compiler.isMinGw()) {
      throw CudaException.of(
          "The library %s has CUDA sources and MinGW as its %s. nvcc works with MSVC only, and"
              + " their objects must not be linked together. Make the CUDA part a %s of its own"
              + " with a C interface, and name that in this one's %s.",
          library.name(), Option.HOST_COMPILER.element(), Option.LIBRARY, Option.LINKS);
    }
    Nvcc nvcc = new Nvcc(host, cuda);
    SourceGroup group = group(host, library);
    int size = library.modes().contains(Library.Mode.UNITY) && files.size() > 1 ? UNITY_BATCH : 1;
    List<Step> steps = new ArrayList<>();
    for (int i = 0; i < files.size(); i += size) {
      List<Path> batch = files.subList(i, Math.min(files.size(), i + size));
      Path source = size > 1 ? unityFile(library.name() + "-" + i / size, batch) : batch.get(0);
      String more = batch.size() > 1 ? " and " + (batch.size() - 1) + " more" : "";
      String label = Disk.name(batch.get(0)) + more;
      String object = group.output(source, host.objectExtension());
      DeviceCompiler.Unit unit = new DeviceCompiler.Unit(label, source, object, cuda.architectures);
      steps.add(nvcc.object(group, unit, library.modes()));
    }
    return steps;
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

  private Flags flags(Library library) {
    return library
        .flags()
        .including(library.sourceFolders())
        .including(List.of(target.project().jniHeaders()));
  }

  /** All that decides a library's objects, besides its include folders. */
  private static List<Object> options(HostToolchain host, Library library) {
    Flags flags = library.flags();
    Path compiler = host.compiler.path();
    return List.of(
        flags.defines(), flags.nvccOptions(), flags.compilerOptions(), library.modes(), compiler);
  }

  /** Libraries with the same flags and folders share their objects. */
  private SourceGroup group(HostToolchain host, Library library) {
    Flags flags = flags(library);
    List<Object> key = List.of(options(host, library), flags.includeFolders());
    Path folder = target.workFolder().resolve("obj").resolve(library.name());
    List<Path> jdk = JniHeaders.jdkFolders(machine.host(), target.platform(), target.workFolder());
    return groups.computeIfAbsent(key, unused -> new SourceGroup(host, flags, folder, jdk));
  }

  private static List<Library> inLinkOrder(List<Library> libraries) {
    List<Library> ordered = new ArrayList<>();
    List<Library> rest = new ArrayList<>(libraries);
    while (!rest.isEmpty()) {
      Library ready =
          rest.stream()
              .filter(each -> rest.stream().noneMatch(each::links))
              .findFirst()
              .orElse(null);
      if (ready == null) {
        throw CudaException.of(
            "The %s of these libraries form a cycle: %s. Move what they share into a library of"
                + " its own.",
            Option.LINKS, Text.join(rest.stream().map(Library::name).toList()));
      }
      ordered.add(ready);
      rest.removeIf(library -> library.name().equals(ready.name()));
    }
    return ordered;
  }
}
