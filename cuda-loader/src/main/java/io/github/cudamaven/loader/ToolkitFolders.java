package io.github.cudamaven.loader;

import io.github.cudamaven.loader.library.SystemSearch;
import io.github.cudamaven.loader.nvidia.ToolkitLayout;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The folders in which NVIDIA's shared libraries may be installed, in order of preference. */
final class ToolkitFolders {
  private static final List<String> OTHER_WHEELS =
      Arrays.asList(
          "cutensor",
          "cuquantum",
          "cusparselt",
          "tensorrt_libs",
          "tensorrt_lean_libs",
          "tensorrt_dispatch_libs");

  private ToolkitFolders() {}

  /** Those that cuda.home names. */
  static Set<File> named() {
    return inside(SystemSearch.folders(System.getProperty("cuda.home")));
  }

  /** Those that the environment points at, and those that installers use. */
  static Set<File> installed() {
    List<File> homes = new ArrayList<>();
    List<String> variables = new ArrayList<>(ToolkitLayout.VARIABLES);
    for (String name : new TreeSet<>(System.getenv().keySet()).descendingSet()) {
      if (name.startsWith("CUDA_PATH_")) {
        variables.add(name);
      }
    }
    variables.addAll(Arrays.asList("CUDA", ToolkitLayout.CONDA, "VIRTUAL_ENV"));
    for (String name : variables) {
      homes.addAll(SystemSearch.folders(System.getenv(name)));
    }
    for (File folder : SystemSearch.folders(System.getenv("PATH"))) {
      if (new File(folder, "nvcc").exists() || new File(folder, "nvcc.exe").exists()) {
        homes.add(new File(folder, ".."));
      }
    }
    for (String parent : ToolkitLayout.PARENTS) {
      homes.addAll(children(new File("/", parent), "cuda"));
    }
    String cache =
        System.getenv()
            .getOrDefault(
                File.separatorChar == '/' ? "XDG_CACHE_HOME" : "LOCALAPPDATA",
                System.getProperty("user.home") + "/.cache");
    homes.addAll(children(new File(cache, "cuda-maven-plugin/provisioned"), ""));
    return inside(homes);
  }

  static Set<File> ofJava() {
    Set<File> folders =
        new LinkedHashSet<>(SystemSearch.folders(System.getProperty("java.library.path")));
    // Windows's list of folders for Java ends in the working folder, where anything may lie.
    folders.remove(new File(".").getAbsoluteFile());
    return folders;
  }

  private static Set<File> inside(List<File> homes) {
    Set<File> folders = new LinkedHashSet<>();
    for (File typed : homes) {
      File home = typed.getName().equals("bin") ? typed.getParentFile() : typed;
      List<File> roots = new ArrayList<>(Collections.singleton(home));
      roots.addAll(wheels(home));
      for (File root : roots) {
        folders.add(root);
        for (List<String> names :
            Arrays.asList(ToolkitLayout.FOLDERS, ToolkitLayout.RARE_FOLDERS)) {
          for (String name : names) {
            folders.add(new File(root, name));
          }
        }
      }
    }
    return folders;
  }

  /**
   * pip puts most libraries in nvidia/NAME, those of CUDA 13 in nvidia/cu13, and some elsewhere.
   */
  private static List<File> wheels(File home) {
    List<File> packages = new ArrayList<>(Arrays.asList(home, new File(home, "Lib/site-packages")));
    for (File python : children(new File(home, "lib"), "python")) {
      packages.addAll(
          Arrays.asList(new File(python, "site-packages"), new File(python, "dist-packages")));
    }
    File above = home;
    for (int i = 0; i < 5 && above != null; i++, above = above.getParentFile()) {
      if (above.getName().equals("nvidia") || OTHER_WHEELS.contains(above.getName())) {
        packages.add(above.getParentFile());
      }
    }
    List<File> wheels = new ArrayList<>();
    for (File folder : packages) {
      for (File wheel : children(new File(folder, "nvidia"), "")) {
        wheels.add(wheel);
        wheels.addAll(children(wheel, "cu1"));
      }
      for (String name : OTHER_WHEELS) {
        wheels.addAll(children(folder, name));
      }
    }
    return wheels;
  }

  /** The highest name first. */
  private static List<File> children(File parent, String start) {
    List<File> children = new ArrayList<>();
    for (File child : Extraction.children(parent)) {
      if (child.getName().startsWith(start)) {
        children.add(child);
      }
    }
    Collections.sort(children, Collections.reverseOrder());
    return children;
  }
}
