package io.github.cudamaven.core.cmake;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.compiler.HostToolchain;
import io.github.cudamaven.core.compiler.Nvcc;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;

/**
 * The script through which Ninja and Make start each compiler. It takes the {@link CachedObjects},
 * and gives nvcc the cores that would be idle. Neither changes a command that CMake wrote.
 */
final class CompileLauncher {
  private static final String SCRIPT =
      """
      # Runs a compiler, unless cuda-maven-plugin has put the result beside the object file.
      object= previous=
      for argument in "$@"; do
        if [ "$previous" = -o ]; then object=$argument; fi
        previous=$argument
      done
      if [ -f "$object.cached" ]; then
        touch "$object.cached" && exec mv -f "$object.cached" "$object"
      fi
      case "$CUDA_MAVEN_THREADED" in
        *"<$object>"*) exec "$@" --threads "$CUDA_MAVEN_THREADS" ;;
      esac
      exec "$@"
      """;

  /** It runs last, and leaves alone a target that the project has given a launcher of its own. */
  static final String PROJECT_INCLUDE =
      """
      function(cuda_maven_add_launcher folder)
        get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
        foreach(target IN LISTS targets)
          get_property(rule TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE)
          foreach(language C CXX CUDA)
            get_property(own TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
            if(NOT own AND NOT rule)
              set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER /bin/sh "${CUDA_MAVEN_LAUNCHER}")
            endif()
          endforeach()
        endforeach()
        get_property(folders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
        foreach(each IN LISTS folders)
          cuda_maven_add_launcher("${each}")
        endforeach()
      endfunction()
      if(CUDA_MAVEN_LAUNCHER)
        cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL cuda_maven_add_launcher "${CMAKE_SOURCE_DIR}")
      endif()
      """;

  private CompileLauncher() {}

  /**
   * Windows has no shell for the launcher, and MSVC no depfiles. A user's launcher has its own
   * cache.
   */
  static boolean serves(HostToolchain toolchain) {
    return !toolchain.machine.host().isWindows() && toolchain.target.options().launcher().isEmpty();
  }

  static Path write(Target target) {
    return Disk.write(target.workFolder().resolve("cached-compile.sh"), SCRIPT);
  }

  /**
   * The environment that shares the cores among the compiles that are due. nvcc can use one for
   * each GPU architecture.
   */
  static Map<String, String> threads(Target target, Collection<CompileCommand> due, int jobs) {
    int threads = due.isEmpty() ? 1 : jobs / due.size();
    if (threads < 2 || !(target instanceof Target.Cuda cuda) || !Nvcc.hasThreads(cuda.toolkit)) {
      return Map.of();
    }
    return Map.of(
        "CUDA_MAVEN_THREADS",
        Integer.toString(threads),
        "CUDA_MAVEN_THREADED",
        due.stream()
            .filter(CompileCommand::isNvccWithoutThreads)
            .map(command -> "<" + command.output() + ">")
            .collect(joining()));
  }
}
