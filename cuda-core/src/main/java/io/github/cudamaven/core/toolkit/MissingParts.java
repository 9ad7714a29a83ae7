package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Says which part of CUDA to install, when a build needs one that the toolkit lacks. */
public final class MissingParts {
  // As gcc, clang, nvcc and MSVC report a header.
  private static final Pattern HEADER =
      Pattern.compile(
          "error:? ([\\w./+-]+): No such file|'([\\w./+-]+)' file not found|[Cc]annot open"
              + " (?:source|include) file:? [\"']([\\w./+-]+)");

  // As linkers, CMake and the rule unresolved-symbol report a library.
  private static final Pattern LIBRARY =
      Pattern.compile(
          "(?:cannot find|unable to find library) -l(?::lib)?([\\w-]+)|cannot open (?:input )?file"
              + " '(\\w+)\\.lib|CUDA::(\\w+)|CUDA_(\\w+)_LIBRARY");
  private static final Pattern SYMBOL =
      Pattern.compile(
          "unresolved-symbol: .* uses (?:.*,"
              + " )?(cublasLt|cublas|cufft|curand|cusolver|cusparse|cudnn|culibos|nccl|nvjpeg|nvrtc|nvml|nvJitLink)[A-Z]");

  private MissingParts() {}

  /** The error for a library or a component that an option names. */
  public static CudaException lacking(
      Toolkit toolkit, Option option, String name, boolean windows) {
    String lacks =
        String.format(
            "%s names %s, which %s (%s) does not have", option, name, toolkit, toolkit.home());
    boolean isStatic = name.contains("_static");
    if (windows && isStatic && !name.startsWith("nv")) {
      return CudaException.of(
          "%s: NVIDIA has no static libraries of this kind for Windows. In the Windows build, link"
              + " %s, and name it in %s to ship it.",
          lacks, name.substring(0, name.indexOf("_static")), Option.BUNDLED_LIBRARIES);
    }
    return CudaException.of(
        "%s, and no library is ever borrowed from another toolkit. %s.",
        lacks,
        Component.named(name)
            .map(part -> part.advice(toolkit, isStatic))
            .orElse("Install it there, or give its folder with -L in " + Option.LINKER_OPTIONS));
  }

  /** Whether a compiler could not find one of CUDA's headers. */
  public static boolean lacksCudaHeader(String failure) {
    return firstGroups(HEADER, failure).stream().anyMatch(MissingParts::isCudaHeader);
  }

  public static boolean isCudaHeader(String name) {
    return Component.ofHeader(name).isPresent()
        || name.matches(
            "(cu(da|Complex|dss|sparseLt|statevec|tensor)|nv(comp|shmem|cuvid|Encode|PTX)|NvInfer|optix|cooperative_groups|(driver|vector|library|builtin|device|texture|surface)_(types|functions|launch_parameters)|host_defines|math_constants|mma\\.|(crt|nv)/).*");
  }

  /** Advice to follow the message of a failed build; empty if there is none. */
  public static String advice(String failure, Toolkit toolkit) {
    Set<String> lines = new LinkedHashSet<>();
    for (String header : firstGroups(HEADER, failure)) {
      Component part = Component.ofHeader(header).orElse(null);
      if (part != null && !part.isIn(toolkit)) {
        lines.add(install(header, part, toolkit, false));
      } else if (part != null && toolkit.header("nvtx3/" + header).isPresent()) {
        String moved = toolkit + " has this header as nvtx3/" + header;
        lines.add(moved + ". Include that; it needs no library.");
      }
    }
    for (String library : firstGroups(LIBRARY, failure)) {
      boolean isStatic = library.contains("_static");
      Component.named(library)
          .filter(part -> !part.isIn(toolkit) || (isStatic && toolkit.linkable(library).isEmpty()))
          .ifPresent(part -> lines.add(install(library, part, toolkit, isStatic)));
    }
    for (String library : firstGroups(SYMBOL, failure)) {
      Component part = Component.named(library).orElseThrow();
      lines.add(
          part.isIn(toolkit)
              ? String.format("Add %s to %s.", library.replace("nvml", "nvidia-ml"), Option.LINKS)
              : install(library, part, toolkit, false));
    }
    if (failure.contains("Unresolved extern function")) {
      lines.add(
          "To call device functions across files, set "
              + Option.RELOCATABLE_DEVICE_CODE
              + ", or in CMake CUDA_SEPARABLE_COMPILATION.");
    }
    return String.join("\n", lines);
  }

  private static String install(String name, Component part, Toolkit toolkit, boolean isStatic) {
    String subject =
        name.equals(part.toString()) ? "It needs " + name : name + " is part of " + part;
    String listed =
        isStatic ? name + " in " + Option.LINKS : part.id() + " in " + Option.COMPONENTS;
    return String.format(
        "%s, which %s (%s) does not have. %s and %s.",
        subject, toolkit, toolkit.home(), part.advice(toolkit, isStatic), listed);
  }

  /** Each match has one group, whichever alternative it is. */
  private static List<String> firstGroups(Pattern pattern, String text) {
    return pattern
        .matcher(text)
        .results()
        .flatMap(match -> IntStream.rangeClosed(1, match.groupCount()).mapToObj(match::group))
        .filter(Objects::nonNull)
        .toList();
  }
}
