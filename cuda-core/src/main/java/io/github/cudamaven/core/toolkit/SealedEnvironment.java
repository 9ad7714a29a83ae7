package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.process.Machine;
import io.github.cudamaven.core.process.ProcessResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The environment for compilers, without the variables through which another toolkit or stray flags
 * get in.
 */
public final class SealedEnvironment {
  // Those of GCC and clang, nvcc, CMake, and MSVC.
  private static final Set<String> DROPPED =
      Set.of(
          """
          CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH GCC_EXEC_PREFIX
          COMPILER_PATH DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES CCC_OVERRIDE_OPTIONS

          NVCC_APPEND_FLAGS NVCC_PREPEND_FLAGS NVCC_CCBIN INCLUDES SYSTEM_INCLUDES LIBRARIES PTXAS_FLAGS
          CUDAFE_FLAGS NVVM_FLAGS OPENCC_FLAGS NVLINK_FLAGS CICC_PATH NVVMIR_LIBRARY_DIR

          CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CUDAFLAGS CUDAARCHS CUDA_INC_PATH CUDA_LIB_PATH
          CUDA_BIN_PATH CUDA_NVCC_EXECUTABLE CMAKE_TOOLCHAIN_FILE

          CL _CL_ LINK _LINK_ INCLUDE LIB
          """
              .split("\\s+"));

  private SealedEnvironment() {}

  /** The variables that are set and are not passed on. */
  public static List<String> dropped(Host host) {
    return DROPPED.stream().filter(name -> host.variable(name).isPresent()).sorted().toList();
  }

  /** Runs a compiler, or a tool of its, to ask it something. */
  static ProcessResult ask(Machine machine, Path program, String... arguments) {
    Stream<String> command = Stream.concat(Stream.of(program.toString()), Stream.of(arguments));
    return machine.ask(of(machine.host()), command.toArray(String[]::new));
  }

  public static Map<String, String> of(Host host) {
    Map<String, String> environment =
        host.isWindows() ? new TreeMap<>(String.CASE_INSENSITIVE_ORDER) : new TreeMap<>();
    environment.putAll(host.environment());
    DROPPED.forEach(environment::remove);
    // Diagnostics are parsed, so they must be in English.
    environment.put("LC_ALL", "C");
    environment.put("VSLANG", "1033");
    return environment;
  }
}
