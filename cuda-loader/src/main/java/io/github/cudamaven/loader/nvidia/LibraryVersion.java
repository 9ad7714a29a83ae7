package io.github.cudamaven.loader.nvidia;

import io.github.cudamaven.loader.format.Platform;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.library.ElfFile;
import io.github.cudamaven.loader.library.LibraryFile;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * Tells the version of one of NVIDIA's shared libraries. Their SONAMEs have only the major, and in
 * wheels and jars so have their file names.
 */
public final class LibraryVersion {
  // These are numbered as CUDA is, so their third number only counts builds.
  private static final List<String> AS_CUDA =
      Arrays.asList("cudart", "nvrtc", "nvjitlink", "nvfatbin");

  // A library, and the one beside it that has the version of both.
  private static final String[][] ASKS = {
    {"cublas", "cublaslt"}, {"cudnn", "cudnn_graph"}, {"nvrtc", "nvrtc-builtins"}
  };

  // cuRAND's name has been the same since CUDA 10. This version came with CUDA 13.
  private static final Version CURAND_OF_13 = Version.of(10, 4);

  private static final int FUNCTION_BYTES = 512;
  private static final int MAX_RUNTIME_BYTES = 1 << 28;
  private static final int OLDEST_MAJOR = 10;
  private static final int NEWEST_MAJOR = 22;

  private LibraryVersion() {}

  /** Null if neither its name nor its bytes show it. */
  public static @Nullable Version of(File library) throws IOException {
    String name = library.getName();
    boolean builtins = CudaLibraries.base(name).equals("nvrtc-builtins");
    String inName = builtins ? "\\.so\\.(\\d+\\.\\d+)" : "\\.so\\.(\\d+\\.\\d+\\.\\d{1,6})";
    Version found = Version.find(inName, library.getCanonicalFile().getName());
    if (found == null) {
      found = fromBytes(library);
    }
    for (String[] row : ASKS) {
      if (found == null && row[0].equals(CudaLibraries.base(name))) {
        File[] others = library.getAbsoluteFile().getParentFile().listFiles();
        for (File other : others == null ? new File[0] : others) {
          if (found == null
              && row[1].equals(CudaLibraries.base(other.getName()))
              && abi(other.getName()) == abi(name)) {
            found = of(other);
          }
        }
      }
    }
    return found != null && AS_CUDA.contains(CudaLibraries.part(name)) ? found.release() : found;
  }

  /**
   * False if a library whose name is the same in several CUDA majors shows that it is for another.
   */
  public static boolean suits(File library, @Nullable Version version, int cudaMajor)
      throws IOException {
    String base = CudaLibraries.base(library.getName());
    if (base.equals("curand")) {
      return version == null || cudaMajor >= 13 || CURAND_OF_13.isAfter(version);
    }
    File graph =
        new File(library.getParent(), library.getName().replace("libcudnn.", "libcudnn_graph."));
    if (!base.equals("cudnn") || !graph.isFile()) {
      return true;
    }
    try (LibraryFile file = LibraryFile.open(graph)) {
      ByteBuffer code = function(file, "cudnnGetCudartVersion");
      for (int at = 1; at + 4 <= code.limit(); at++) {
        int major = code.getInt(at) / 1000;
        if (major >= OLDEST_MAJOR
            && major <= NEWEST_MAJOR
            && code.getInt(at) % 10 == 0
            && isMove(code, at)) {
          return major == cudaMajor;
        }
      }
    }
    return true;
  }

  /** The number after .so, or -1. */
  private static int abi(String name) {
    Version version = Version.find("\\.so\\.(\\d{1,4})", name);
    return version == null ? -1 : version.major();
  }

  private static @Nullable Version fromBytes(File library) throws IOException {
    try (LibraryFile file = LibraryFile.open(library)) {
      if (file.platform() == Platform.WINDOWS_X86_64) {
        // The description is UTF-16, such as "NVIDIA CUDA RAND Library, Version 10.4.3.29".
        return Version.find(
            ", Version (\\d+\\.\\d+\\.\\d{1,6})", file.section(".rsrc").replace("\0", ""));
      }
      String base = CudaLibraries.base(library.getName());
      int major = abi(file.soname() == null ? "" : file.soname());
      ByteBuffer code = function(file, base.replace("_graph", "") + "GetVersion");
      if (code.hasRemaining() || !base.equals("cudart")) {
        return constant(code, major, false);
      }
      // The runtime's function calls another, which has no name.
      return constant(read(file, 0, MAX_RUNTIME_BYTES), major, true);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** The start of an exported function's x86 code; empty if there is none. */
  private static ByteBuffer function(LibraryFile file, String name) {
    long offset = file.platform() == Platform.LINUX_X86_64 ? ((ElfFile) file).offsetOf(name) : -1;
    return offset < 0 ? ByteBuffer.allocate(0) : read(file, offset, FUNCTION_BYTES);
  }

  private static ByteBuffer read(LibraryFile file, long offset, int limit) {
    byte[] code = file.bytes.read(offset, (int) Math.min(limit, file.bytes.size() - offset));
    return ByteBuffer.wrap(code).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The first constant that x86 code stores and that reads as a version of this major. */
  private static @Nullable Version constant(ByteBuffer code, int major, boolean runtime) {
    for (int at = runtime ? 2 : 1; at + 4 <= code.limit() && major > 0; at++) {
      int value = code.getInt(at);
      if (runtime) {
        // mov dword [rdi], value
        if (code.getShort(at - 2) == 0x07c7 && value / 1000 == major && value % 10 == 0) {
          return Version.of(major, value % 1000 / 10);
        }
      } else if ((value / 1000 == major || value / 10000 == major) && isMove(code, at)) {
        int rest = value - major * (value / 1000 == major ? 1000 : 10000);
        return Version.parse(major + "." + rest / 100 + "." + rest % 100);
      }
    }
    return null;
  }

  /** Whether a constant is the operand of a move to a register, or to memory at a short offset. */
  private static boolean isMove(ByteBuffer code, int constant) {
    for (int at = Math.max(0, constant - 4); at < constant - 1; at++) {
      if (code.get(at) == (byte) 0xc7 && (code.get(at + 1) & 0x38) == 0) {
        return true;
      }
    }
    return (code.get(constant - 1) & 0xf8) == 0xb8;
  }
}
