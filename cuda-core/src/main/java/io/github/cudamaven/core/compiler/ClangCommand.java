package io.github.cudamaven.core.compiler;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Rewrites a call of nvcc as one of clang, which is what clangd can parse. It is never run. */
public final class ClangCommand {
  private static final String PRELUDE = "cuda_maven_clangd.h";
  private static final String PRELUDE_TEXT =
      """
      // Lets a clang that is older than the CUDA toolkit parse its headers. Only editors read this.
      #pragma clang system_header
      #if __clang_major__ < 15
      #define CCCL_IGNORE_DEPRECATED_API
      #define THRUST_IGNORE_DEPRECATED_API
      #define CUB_IGNORE_DEPRECATED_API
      #endif
      #include <__clang_cuda_runtime_wrapper.h>
      // libstdc++ has an attribute of this name.
      #undef __noinline__
      #define __noinline__
      // libcu++ marks deduction guides for the host alone, which newer clangs refuse.
      #if __has_include(<cuda/std/__cccl/execution_space.h>)
      #include <cuda/std/detail/__config>
      #undef _CCCL_HOST
      #define _CCCL_HOST
      #endif
      // clang turns <<< >>> into this call when it does not know the toolkit's version.
      extern "C" cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
      """;

  // clang's own header includes these, which CUDA 12 dropped or which come with cuRAND.
  private static final List<String> MAY_BE_ABSENT =
      List.of("texture_fetch_functions.h", "curand_mtgp32_kernel.h");

  private final List<String> common = new ArrayList<>();

  public ClangCommand(Target.Cuda target) {
    Path folder = target.workFolder().resolve("clangd");
    MAY_BE_ABSENT.forEach(name -> Disk.write(folder.resolve(name), ""));
    Path prelude = Disk.write(folder.resolve(PRELUDE), PRELUDE_TEXT);
    common.addAll(List.of("clang++", "-x", "cuda", "--cuda-host-only"));
    common.addAll(List.of("-nocudainc", "-nocudalib", "--cuda-path=" + folder));
    common.addAll(
        List.of("-Xclang", "-fcuda-allow-variadic-functions", "-ferror-limit=0", "-std=c++17"));
    common.addAll(List.of("-idirafter", folder.toString(), "-include", prelude.toString()));
    for (Path include : target.toolkit.includeFolders()) {
      // Debian's headers are in /usr/include, which must keep its place at the end of the search.
      if (!Disk.exists(include.resolve("stdio.h"))) {
        common.addAll(List.of("-isystem", include.toString()));
      }
    }
  }

  /** Keeps the options that decide how a source is parsed. {@code folder} is the working folder. */
  public List<String> of(List<String> nvccArguments, Path folder, String source) {
    // nvcc takes a list after -Xcompiler, which OptionWords splits if it is joined by "=".
    List<String> joined = new ArrayList<>();
    for (String argument : nvccArguments) {
      boolean value = !joined.isEmpty() && joined.get(joined.size() - 1).equals("-Xcompiler");
      joined.add(value ? joined.remove(joined.size() - 1) + "=" + argument : argument);
    }
    // A response file whose path has a space is quoted once more.
    joined.replaceAll(argument -> argument.replaceFirst("^-Xcompiler=\"(@.*)\"$", "-Xcompiler=$1"));
    OptionWords words = new OptionWords(joined, folder);
    List<String> line = new ArrayList<>(common);
    words.valuesOf("-I|--include-path").forEach(each -> line.add("-I" + each));
    words.valuesOf("-isystem|--system-include").forEach(each -> line.add("-isystem" + each));
    words.valuesOf("-D|--define-macro").forEach(each -> line.add("-D" + each));
    words.valuesOf("-U|--undefine-macro").forEach(each -> line.add("-U" + each));
    words
        .valuesOf("-include|--pre-include")
        .forEach(each -> line.addAll(List.of("-include", each)));
    words.valuesOf("--?std(?==|$)").forEach(each -> line.add("-std=" + each));
    line.addAll(List.of("-c", source));
    return line;
  }
}
