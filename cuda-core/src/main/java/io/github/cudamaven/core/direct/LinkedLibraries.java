package io.github.cudamaven.core.direct;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.binary.BinaryReader;
import io.github.cudamaven.core.engine.Engine;
import io.github.cudamaven.core.project.Library;
import io.github.cudamaven.core.project.Settings;
import io.github.cudamaven.core.toolkit.Toolkit;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Resolves {@code links}. CUDA's libraries are passed by their full paths in the chosen toolkit,
 * and its folder is on no search path: no -L can swap one of them, and the toolkit's copy of
 * another library never wins over the project's.
 */
final class LinkedLibraries {
  final List<String> arguments = new ArrayList<>();
  final List<String> files = new ArrayList<>();
  final List<Path> folders = new ArrayList<>();

  private final BuildTools tools;
  private final Engine engine;
  private final boolean msvc;
  private final List<Path> searched;

  LinkedLibraries(
      BuildTools tools, Engine engine, Library library, Map<String, Optional<Path>> siblings) {
    this.tools = tools;
    this.engine = engine;
    this.msvc = tools.compiler().isMsvc();
    searched =
        Settings.valuesOf(library.settings().linkerOptions(), "-L", "/LIBPATH:").stream()
            .map(tools.target().project()::resolve)
            .toList();
    folders.addAll(searched);
    for (String link : withRuntime(library)) {
      Optional<Path> sibling = link.equals(library.name()) ? null : siblings.get(link);
      if (sibling != null) {
        sibling.ifPresent(file -> addFile(msvc ? file.resolveSibling(link + ".lib") : file));
      } else if (link.matches(".*[/\\\\].*|.*\\.(a|lib|o|so(\\.\\d+)*)")
          && Files.isRegularFile(tools.target().project().resolve(link))) {
        addFile(tools.target().project().resolve(link));
      } else if (link.matches(".*[/\\\\].*")) {
        throw new CudaException(
            "<links> names "
                + link
                + ", but there is no file "
                + tools.target().project().resolve(link)
                + ". Give a library's name, or its path from the project's folder.");
      } else if (!msvc
          && link.matches("lib.+\\.(a|so(\\.\\d+)*)")
          && !CudaLibraries.isToolkit(link)
          && !CudaLibraries.isDriver(link)) {
        // libz.a means that file, and not libz.so.
        addSearched(":" + link);
      } else {
        addNamed(
            link.replaceFirst("^lib(.+)\\.(a|so(\\.\\d+)*)$", "$1").replaceFirst("\\.lib$", ""));
      }
    }
  }

  List<String> searchFolders() {
    return searched.stream().map(tools::argument).toList();
  }

  private List<String> withRuntime(Library library) {
    List<String> links = new ArrayList<>(library.settings().links());
    if (tools.target().toolkit() == null || tools.compiler().isMinGw()) {
      return links;
    }
    if (library.modes().contains(Library.Mode.RELOCATABLE)) {
      links.add("cudadevrt");
    }
    if (!msvc
        && links.stream()
            .anyMatch(
                link ->
                    link.matches(
                        "(cublas|cufft|curand|cusolver|cusparse|npp|nvjpeg).*_static.*"))) {
      links.add("culibos");
    }
    if (links.stream().noneMatch(link -> CudaLibraries.stem(link).startsWith("cudart"))) {
      links.addAll(
          switch (tools.target().options().runtime()) {
            case STATIC -> List.of("cudart_static");
            case SHARED -> List.of("cudart");
            case NONE -> List.of();
          });
    }
    return links.stream().distinct().toList();
  }

  private void addNamed(String name) {
    Toolkit toolkit = tools.target().toolkit();
    boolean nvidia = CudaLibraries.isToolkit(name) || CudaLibraries.isDriver(name);
    if (toolkit == null) {
      // A CPU-only build shares its POM with the CUDA ones.
      if (!nvidia && !CudaLibraries.isAddOn(name)) {
        addSearched(name);
      }
    } else if (name.equals("cuda") && !msvc) {
      addFile(DriverStub.folder(tools, engine).resolve("libcuda.so"));
    } else if (nvidia) {
      addFile(
          find(toolkit.libraryFolders(), name)
              .orElseThrow(
                  () ->
                      new CudaException(
                          "<links> names "
                              + name
                              + ", which "
                              + toolkit
                              + " ("
                              + toolkit.home()
                              + ") does not have, and no library is ever borrowed from another"
                              + " toolkit. Install it there, or choose a toolkit that has it with"
                              + " -Dcuda.home; a toolkit that -Dcuda.provision installs gets what"
                              + " <links> names.")));
    } else if (find(searched, name)
            .or(() -> find(tools.compiler().libraryFolders(), name))
            .isEmpty()
        && find(toolkit.libraryFolders(), name).isPresent()) {
      addFile(find(toolkit.libraryFolders(), name).orElseThrow());
    } else {
      addSearched(name);
    }
  }

  private void addSearched(String name) {
    arguments.add(msvc ? name + ".lib" : "-l" + name);
  }

  /** Wheels have libcudart.so.13 with no libcudart.so. */
  private Optional<Path> find(List<Path> places, String name) {
    for (String file :
        msvc ? List.of(name + ".lib") : List.of("lib" + name + ".so", "lib" + name + ".a")) {
      Optional<Path> found =
          places.stream()
              .map(place -> place.resolve(file))
              .filter(Files::isRegularFile)
              .findFirst();
      if (found.isPresent()) {
        return found;
      }
    }
    return places.stream()
        .flatMap(place -> Disk.children(place).stream())
        .filter(file -> Disk.name(file).startsWith("lib" + name + ".so."))
        .findFirst();
  }

  private void addFile(Path file) {
    files.add(tools.argument(file));
    folders.add(Disk.parent(file));
    // A shared library with no SONAME would be recorded under the path given here.
    boolean nameless =
        Disk.name(file).contains(".so")
            && !file.startsWith(tools.target().workFolder())
            && BinaryReader.tables(file, symbol -> false)
                .filter(tables -> tables.soname() == null)
                .isPresent();
    arguments.addAll(
        nameless
            ? List.of("-L" + tools.argument(Disk.parent(file)), "-l:" + Disk.name(file))
            : List.of(tools.argument(file)));
  }
}
