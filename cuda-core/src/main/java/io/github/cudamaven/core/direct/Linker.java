package io.github.cudamaven.core.direct;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.compiler.DriverStub;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.compiler.HostToolchain.Link;
import io.github.cudamaven.core.compiler.Nvcc;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.project.BuildOutput.ObjectFile;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.core.toolkit.MissingParts;
import io.github.cudamaven.core.toolkit.StaticLibraries;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Links one library or test program, and resolves its {@code links}. CUDA's libraries are passed by
 * their full paths in the chosen toolkit, and its folder is on no search path: no -L can swap one
 * of them, and the toolkit's copy of another library never wins over the project's.
 */
final class Linker {
  /** Where the libraries that it needs are. */
  final List<Path> folders = new ArrayList<>();

  private final List<String> arguments = new ArrayList<>();
  private final List<String> files = new ArrayList<>();
  private final HostToolchain host;
  private final Engine engine;
  private final Library library;
  private final boolean objectsKnown;
  private final List<Path> searched;

  /** {@code siblings} has the module's other libraries; a CPU-only build may lack some of them. */
  Linker(
      DirectBuild.Plan plan, Engine engine, Library library, Map<String, Optional<Path>> siblings) {
    this.host = plan.host();
    this.engine = engine;
    this.library = library;
    objectsKnown = engine.knowsInputsOf(plan.compiles());
    searched = host.libraryFolders(library.flags());
    folders.addAll(searched);
    List<String> implied = implied(library.flags().links());
    for (String link : withRuntime(implied)) {
      Optional<Path> sibling = link.equals(library.name()) ? null : siblings.get(link);
      if (sibling == null) {
        add(link);
      } else {
        sibling.ifPresent(file -> addFile(host.linkFile(file, link)));
      }
    }
    // NVIDIA's archives need each other.
    if (!implied.isEmpty() && host.hasGnuLinker()) {
      arguments.add(0, "-Wl,--start-group");
      arguments.add("-Wl,--end-group");
    }
  }

  /** Runs the device link, if one is needed, and returns the step that then makes the file. */
  Step link(Path file, List<ObjectFile> objects, Link.Kind kind, int later) {
    List<String> paths = new ArrayList<>(objects.stream().map(ObjectFile::path).toList());
    // cuFFT's callbacks are relocatable device code, whether or not they are used.
    boolean relocatable =
        library.modes().contains(Library.Mode.RELOCATABLE)
            || files.stream().anyMatch(each -> each.endsWith("/libcufft_static.a"));
    if (relocatable && host.target instanceof Target.Cuda cuda && !host.compiler.isMinGw()) {
      List<String> device =
          objects.stream().filter(ObjectFile::device).map(ObjectFile::path).toList();
      Step step = new Nvcc(host, cuda).deviceLink(library, device, files);
      engine.run(List.of(step), later);
      paths.addAll(step.outputs());
    }
    return host.link(new Link(kind, library, file, paths, files, arguments, objectsKnown));
  }

  /** What NVIDIA's static libraries need in turn. Releases differ in which of these they have. */
  private List<String> implied(List<String> links) {
    if (!(host.target instanceof Target.Cuda cuda)) {
      return List.of();
    }
    List<String> implied = new ArrayList<>(StaticLibraries.neededBy(links));
    implied.removeIf(name -> cuda.toolkit.linkable(name).isEmpty());
    if (host.compiler.isMsvc() && implied.contains("nvptxcompiler_static")) {
      implied.addAll(List.of("user32", "ws2_32"));
    }
    return implied;
  }

  private List<String> withRuntime(List<String> implied) {
    List<String> links = new ArrayList<>(library.flags().links());
    if (host.target instanceof Target.Cpu || host.compiler.isMinGw()) {
      return links;
    }
    if (library.modes().contains(Library.Mode.RELOCATABLE)) {
      links.add("cudadevrt");
    }
    links.addAll(implied);
    if (links.stream().noneMatch(link -> CudaLibraries.stem(link).startsWith("cudart"))) {
      links.addAll(
          switch (host.target.options().runtime()) {
            case STATIC -> List.of("cudart_static");
            case SHARED -> List.of("cudart");
            case NONE -> List.of();
          });
    }
    return links.stream().distinct().toList();
  }

  private void add(String link) {
    if (UserInput.isPath(link) || link.matches(".*\\.(a|lib|o|dylib|so(\\.\\d+)*)")) {
      Path file = host.target.project().resolve(link);
      if (Disk.isFile(file)) {
        addFile(file);
        return;
      }
      if (UserInput.isPath(link)) {
        throw CudaException.of(
            "%s names %s, but there is no file %s. Give a library's name, or its path from the"
                + " project's folder.",
            Option.LINKS, link, file);
      }
    }
    String name = link.replaceFirst("^lib(.+)\\.(a|so(\\.\\d+)*)$", "$1");
    boolean nvidia = CudaLibraries.isToolkit(name) || CudaLibraries.isDriver(name);
    if (!name.equals(link) && !nvidia && host.hasGnuLinker()) {
      // libz.a means that file, and not libz.so.
      arguments.add(host.searchFor(":" + link));
      return;
    }
    name = name.replaceFirst("\\.lib$", "");
    if (name.matches("jawt|jvm") && !isOnSearchPath(name)) {
      Path jdk = host.machine.host().javaHome().resolve("lib");
      Optional<Path> file = find(List.of(jdk, jdk.resolve("server")), name);
      if (file.isPresent()) {
        addFile(file.get());
        return;
      }
    }
    if (host.target instanceof Target.Cuda cuda) {
      addNamed(name, nvidia, cuda.toolkit);
    } else if (!nvidia && (!CudaLibraries.isAddOn(name) || isOnSearchPath(name))) {
      // A CPU-only build shares its configuration with the CUDA ones.
      arguments.add(host.searchFor(name));
    }
  }

  private void addNamed(String name, boolean nvidia, Toolkit toolkit) {
    if (name.equals("cuda") && !host.compiler.isMsvc()) {
      addFile(DriverStub.folder(host, toolkit, engine).resolve("libcuda.so"));
      return;
    }
    Optional<Path> inToolkit = find(toolkit.libraryFolders(), name);
    // The driver's libraries belong to no CUDA release, and some, such as nvcuvid, come with an
    // SDK.
    boolean elsewhere = CudaLibraries.isDriver(name) && isOnSearchPath(name);
    if (nvidia && inToolkit.isEmpty() && !elsewhere) {
      throw MissingParts.lacking(toolkit, Option.LINKS, name, host.target.platform().isWindows());
    }
    if (inToolkit.isPresent() && (nvidia || !isOnSearchPath(name))) {
      addFile(inToolkit.orElseThrow());
    } else {
      arguments.add(host.searchFor(name));
    }
  }

  private boolean isOnSearchPath(String name) {
    return find(searched, name).isPresent()
        || find(host.compiler.libraryFolders(), name).isPresent();
  }

  private Optional<Path> find(List<Path> places, String name) {
    return Toolkit.linkable(places, name, host.libraryFileNames(name));
  }

  private void addFile(Path file) {
    files.add(host.argument(file));
    folders.add(Disk.parent(file));
    // A shared library with no SONAME would be recorded under the path given here.
    boolean nameless =
        Disk.name(file).contains(".so")
            && !file.startsWith(host.target.workFolder())
            && BinaryReader.tables(file, symbol -> false)
                .filter(tables -> tables.soname() == null)
                .isPresent();
    arguments.addAll(
        nameless
            ? List.of("-L" + host.argument(Disk.parent(file)), "-l:" + Disk.name(file))
            : List.of(host.argument(file)));
  }
}
