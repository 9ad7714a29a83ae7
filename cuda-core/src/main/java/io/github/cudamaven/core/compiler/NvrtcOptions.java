package io.github.cudamaven.core.compiler;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.project.Flags;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites options that were written for nvcc as NVRTC spells them. Those that concern only host
 * code or nvcc's own steps are left out, and NVRTC itself refuses any other that it does not know.
 */
final class NvrtcOptions {
  private static final String NO_EFFECT =
      "--?(O\\d?|optimize|g|debug|t\\d*|threads|m64|machine|Xlinker|linker-options|Xfatbin|no-compress|compress-mode"
          + "|Wno-deprecated-gpu-targets|(expt-)?extended-lambda|allow-unsupported-compiler|use-local-env"
          + "|forward-unknown-\\S+|cudart)";
  private static final Pattern ATTACHED =
      Pattern.compile("(-[DUI])=?(.+)|(-[\\w-]+)=(.*)", Pattern.DOTALL);

  /** The host compiler's options for the preprocessor, with the value if it is attached. */
  private static final Pattern FOR_PREPROCESSOR =
      Pattern.compile(
          "([-/][DU]|-I|/I(?![A-Z]{4,}(?::|$))|/FI|--?include(?!-)|--?imacros|-iquote|-isystem"
              + "|-idirafter|[-/]external:I|--define-macro|--undefine-macro|--include-directory)=?(.*)",
          Pattern.DOTALL);

  // The front end's numbers for these warnings. NVRTC has no options for them before CUDA 13.
  private static final String DEPRECATED = "1215,1444";
  private static final String REORDER = "1719";

  final List<String> options = new ArrayList<>();

  // As with nvcc, the host compiler's folders come before the project's, and system folders last.
  final List<String> firstFolders = new ArrayList<>();
  final List<String> laterFolders = new ArrayList<>();
  private final List<String> systemFolders = new ArrayList<>();
  private final List<String> forHost;

  NvrtcOptions(Flags flags, Path basedir) {
    forHost = new ArrayList<>(flags.compilerOptions());
    Deque<String> words = new ArrayDeque<>(flags.nvccOptions());
    while (!words.isEmpty()) {
      String word = words.remove();
      Matcher attached = ATTACHED.matcher(word);
      if (attached.matches()) {
        int group = attached.group(1) == null ? 3 : 1;
        add(attached.group(group), attached.group(group + 1));
      } else {
        boolean hasValue =
            !words.isEmpty()
                && (word.matches("-X\\w+|--\\w+-options") || !words.element().startsWith("-"));
        add(word, hasValue ? words.remove() : "");
      }
    }
    // With nvcc, the host compiler preprocesses device code too, so these count for kernels.
    words.addAll(new OptionWords(forHost, basedir).words());
    words.removeIf("-Xpreprocessor"::equals);
    while (!words.isEmpty()) {
      Matcher flag = FOR_PREPROCESSOR.matcher(words.remove());
      if (flag.matches()) {
        boolean separate = flag.group(2).isEmpty() && !words.isEmpty();
        addForPreprocessor(flag.group(1), separate ? words.remove() : flag.group(2));
      }
    }
    laterFolders.addAll(systemFolders);
    if (options.stream().noneMatch(option -> option.matches("--?std=.*"))) {
      SourceGroup.cxxStandards(forHost).stream()
          .reduce((first, last) -> last)
          .ifPresent(standard -> add("-std", standard));
    }
  }

  /** Unlike nvcc's, the host compiler's values are no lists. */
  private void addForPreprocessor(String name, String value) {
    switch (name.replaceFirst("^[-/]+", "")) {
      case "D", "define-macro" -> options.add("--define-macro=" + value);
      case "U", "undefine-macro" -> options.add("--undefine-macro=" + value);
      case "FI", "include", "imacros" -> options.add("--pre-include=" + value);
      case "I", "iquote", "include-directory" -> firstFolders.add(value);
      default -> systemFolders.add(value);
    }
  }

  /** NVRTC takes one item of a list at a time. */
  private void add(String name, String value) {
    List<String> items = List.of(value.split(","));
    switch (name) {
      case "-D", "--define-macro" -> addEach("--define-macro", MacroList.split(value));
      case "-U", "--undefine-macro" -> addEach("--undefine-macro", items);
      case "-include", "--pre-include" -> addEach("--pre-include", items);
      case "-I", "--include-path" -> laterFolders.addAll(items);
      case "-isystem", "--system-include" -> systemFolders.addAll(items);
      case "-Xcompiler", "--compiler-options" -> forHost.addAll(List.of(value.split("[, ]+")));
      case "-Xptxas", "--ptxas-options" -> addEach("-Xptxas", List.of(value.split("[, ]+")));
      case "-Xcudafe" -> addEach(name, List.of(value.split("[, ]+(?=-)")));
      case "-Werror", "--Werror" -> items.forEach(this::addErrorKind);
      case "-Wreorder", "--Wreorder" -> options.add("--diag-warn=" + REORDER);
      case "-Wno-deprecated-declarations", "--Wno-deprecated-declarations" ->
          options.add("--diag-suppress=" + DEPRECATED);
      // The nearest that it has: functions with no __host__ or __device__ become device functions.
      case "-expt-relaxed-constexpr", "--expt-relaxed-constexpr" -> options.add("-default-device");
      case "-default-stream", "--default-stream" -> {
        if (value.equals("per-thread")) {
          add("-D", "CUDA_API_PER_THREAD_DEFAULT_STREAM=1");
        }
      }
      // NVRTC would take the last one, which is ours.
      case "-arch", "--gpu-architecture" ->
          throw CudaException.of(
              "NVRTC cannot take %s from %s. Name the architecture in %s.",
              name, Option.NVCC_OPTIONS, Option.ARCHITECTURES);
      default -> {
        if (!name.matches(NO_EFFECT)) {
          options.add(value.isEmpty() ? name : name + "=" + value);
        }
      }
    }
  }

  private void addEach(String name, List<String> values) {
    values.forEach(value -> options.add(name + "=" + value));
  }

  private void addErrorKind(String kind) {
    switch (kind) {
      case "all-warnings" -> options.add("-Xcudafe=--promote_warnings");
      case "deprecated-declarations" -> options.add("--diag-error=" + DEPRECATED);
      case "reorder" -> options.add("--diag-error=" + REORDER);
      case "cross-execution-space-call", "default-stream-launch", "ext-lambda-captures-this" -> {
        // These are about host code.
      }
      default -> options.add("-Werror=" + kind);
    }
  }
}
