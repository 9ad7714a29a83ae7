package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.library.LibraryFile;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import io.github.cudamaven.loader.nvidia.LibraryVersion;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Judges whether a copy of one of NVIDIA's libraries can replace the one that was linked. All the
 * variant's files count, as they must share it.
 */
final class LinkedAgainst {
  final Version cuda;
  private final List<NativeFile> files;

  LinkedAgainst(NativesManifest manifest) {
    Version version = manifest.cudaVersion();
    this.cuda = version == null ? Version.of(0, 0) : version.release();
    this.files = manifest.files();
  }

  /** Null if the manifest does not say. */
  @Nullable
  Version version(String name) {
    Version newest = null;
    for (NativeFile file : files) {
      Version version = file.linkedVersion(name);
      newest = version != null && (newest == null || version.isAfter(newest)) ? version : newest;
    }
    return newest;
  }

  /** Some names, such as cuRAND's and cuDNN's, are the same in several CUDA majors. */
  @Nullable
  String majorProblem(String name, LibraryPlace place) throws IOException {
    Version release = place.release(cuda.major());
    boolean nameTells = name.matches("(?i).*(cublas(?!mp)|cudart|nvrtc|nvjitlink|npp|nvjpeg\\W).*");
    return release == null || cuda.major() == 0 || release.major() == cuda.major() || nameTells
        ? null
        : "it is for CUDA " + release.major();
  }

  /** Why it will not do, or null. {@code release} is the label of its place, if that has one. */
  @Nullable
  String problem(String name, File library, @Nullable Version release) throws IOException {
    Version linked = version(name);
    Version found = LibraryVersion.of(library);
    if (linked != null && found != null) {
      if (linked.isAfter(found)) {
        return "it is " + found + ", which is older than " + linked;
      }
    } else if (release != null
        && release.toString().contains(".")
        && release.major() == cuda.major()
        && cuda.isAfter(release)
        && CudaLibraries.isToolkit(name)) {
      return "it is from CUDA " + release + ", which is older than " + cuda;
    }
    if (cuda.major() > 0 && !LibraryVersion.suits(library, found, cuda.major())) {
      return "it is for another CUDA major than " + cuda.major();
    }
    // Symbols are bound at their first call, where a missing one would end the JVM.
    SortedSet<String> missing = new TreeSet<>();
    for (NativeFile file : files) {
      missing.addAll(file.linkedSymbols(name));
    }
    try (LibraryFile file = LibraryFile.open(library)) {
      missing.removeAll(file.exports());
    }
    return missing.isEmpty() ? null : "it is too old, and lacks " + missing.first();
  }
}
