package io.github.cudamaven.loader;

import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.nvidia.ToolkitLayout;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Finds NVIDIA's shared libraries in installed toolkits. Their file names carry the ABI version.
 */
final class ToolkitLibraries {

  // A DLL's prefix, then those of the DLLs that it needs.
  private static final String[][] DLL_NEEDS = {
    {"cublas64", "cublasLt64"},
    {"nvblas64", "cublasLt64", "cublas64"},
    {"cusparse64", "nvJitLink_"},
    {"cusolver", "nvJitLink_", "cusparse64", "cublasLt64", "cublas64"},
    {"cufftw64", "cufft64"},
    {"npp", "nppc64"},
    {"nvrtc64", "nvrtc-builtins64"}
  };

  private ToolkitLibraries() {}

  /**
   * The file in a toolkit of this major, or null. Some names, cuRAND's for one, are the same in
   * several majors.
   */
  static @Nullable File find(String fileName, int cudaMajor) {
    for (File home : homes()) {
      for (String name : ToolkitLayout.FOLDERS) {
        File folder = new File(home, name);
        boolean rightMajor =
            new File(folder, "libcudart.so." + cudaMajor).exists()
                || new File(folder, "libcudart.so." + cudaMajor + ".0").exists()
                || new File(folder, "cudart64_" + cudaMajor + ".dll").exists()
                || new File(folder, "cudart64_" + cudaMajor + "0.dll").exists();
        if (rightMajor && new File(folder, fileName).isFile()) {
          return new File(folder, fileName);
        }
      }
    }
    return null;
  }

  /**
   * The DLLs beside one that it needs, in load order. Windows, unlike Linux, does not look there by
   * itself.
   */
  static List<File> neededBeside(File dll) {
    List<File> needed = new ArrayList<>();
    for (String[] row : DLL_NEEDS) {
      for (int i = 1; i < row.length && dll.getName().startsWith(row[0]); i++) {
        for (File other : Extraction.children(dll.getParentFile())) {
          if (other.getName().startsWith(row[i])
              && other.getName().endsWith(".dll")
              && !other.equals(dll)) {
            needed.add(other);
          }
        }
      }
    }
    return needed;
  }

  private static List<File> homes() {
    List<File> homes = new ArrayList<>();
    Map<String, String> environment = new TreeMap<>(System.getenv());
    environment.put("CUDA", System.getProperty("cuda.home", ""));
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      String name = variable.getKey();
      String value = variable.getValue().replace("\"", "").trim();
      if (!value.isEmpty()
          && (name.startsWith("CUDA_PATH")
              || name.equals("CUDA")
              || name.equals(ToolkitLayout.CONDA)
              || ToolkitLayout.VARIABLES.contains(name))) {
        File home = new File(value).getAbsoluteFile();
        homes.add(home.getName().equals("bin") ? home.getParentFile() : home);
      }
    }
    for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)) {
      if (new File(folder, "nvcc").exists() || new File(folder, "nvcc.exe").exists()) {
        homes.add(new File(folder, "..").getAbsoluteFile());
      }
    }
    String cache =
        System.getenv()
            .getOrDefault(
                File.separatorChar == '/' ? "XDG_CACHE_HOME" : "LOCALAPPDATA",
                System.getProperty("user.home") + "/.cache");
    List<File> parents = new ArrayList<>();
    for (String parent : ToolkitLayout.PARENTS) {
      parents.add(new File("/", parent));
    }
    parents.add(new File(cache, "cuda-maven-plugin/provisioned"));
    for (File parent : parents) {
      File[] children = Extraction.children(parent);
      Arrays.sort(children, Collections.reverseOrder());
      for (File child : children) {
        if (child.getName().startsWith("cuda")) {
          homes.add(child);
        }
      }
    }
    return homes;
  }
}
