package io.github.cudamaven.core.toolkit;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.loader.format.Architecture;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns what {@code architectures} says into the targets of one toolkit. */
public final class Architectures {

  private static final Pattern WORD =
      Pattern.compile("(sm|compute)?[_-]?(\\d{1,2})\\.?(\\d)([af]?)(-real|-virtual|\\+ptx)?");

  private Architectures() {}

  /** {@code gpus} is asked only for {@code native}. */
  public static List<Architecture> resolve(
      List<String> typed, Toolkit toolkit, Supplier<List<Integer>> gpus) {
    SortedSet<Architecture> result = new TreeSet<>();
    for (String word : typed.isEmpty() ? List.of("all-major") : typed) {
      String text = word.toLowerCase(Locale.ROOT).replace("all_major", "all-major");
      switch (text) {
        case "all", "all-major" -> result.addAll(every(toolkit, text.equals("all")));
        case "native" -> result.addAll(installed(gpus.get()));
        default -> result.addAll(parse(word, text, toolkit));
      }
    }
    for (Architecture architecture : result) {
      if (!toolkit.targets().contains(architecture.target())) {
        throw CudaException.of(
            "%s asks for %s, which CUDA %s cannot build. %s Or choose another toolkit with %s.",
            Option.ARCHITECTURES,
            architecture.target(),
            toolkit.version().release(),
            choices(toolkit),
            Option.CUDA_VERSION.flag());
      }
    }
    return List.copyOf(result);
  }

  /** The first of each major, so that a toolkit that starts at 75 covers Turing too. */
  private static List<Architecture> every(Toolkit toolkit, boolean minorsToo) {
    Set<Integer> majors = new HashSet<>();
    List<Architecture> all = new ArrayList<>();
    for (String target : toolkit.targets()) {
      if (target.matches("\\d+") && (majors.add(Integer.parseInt(target) / 10) || minorsToo)) {
        all.add(Architecture.parse("sm_" + target));
      }
    }
    all.add(all.get(all.size() - 1).asPtx());
    return all;
  }

  private static List<Architecture> installed(List<Integer> gpus) {
    if (gpus.isEmpty()) {
      throw CudaException.of(
          "%s is native, but no NVIDIA GPU was found on this machine. Name the architectures"
              + " instead, such as 80,90.",
          Option.ARCHITECTURES);
    }
    return gpus.stream().map(gpu -> new Architecture(false, gpu, "")).toList();
  }

  private static List<Architecture> parse(String word, String text, Toolkit toolkit) {
    if (text.startsWith("lto")) {
      throw Option.ARCHITECTURES.invalid(
          word,
          "Name the GPU, such as 80, and set %s for link-time optimisation."
              .formatted(Option.DEVICE_LTO));
    }
    Matcher match = WORD.matcher(text);
    if (!match.matches()) {
      throw Option.ARCHITECTURES.invalid(
          word,
          "Write 80, 80-real, 80-virtual, sm_80, compute_80, 8.0, 8.0+PTX, all-major, all or"
              + " native. "
              + choices(toolkit));
    }
    Architecture sass =
        new Architecture(false, Integer.parseInt(match.group(2) + match.group(3)), match.group(4));
    String kind = Objects.toString(match.group(5), "");
    if (kind.equals("-virtual") || "compute".equals(match.group(1))) {
      return List.of(sass.asPtx());
    }
    // CMake's bare 80 has PTX too; nvcc's sm_80 and PyTorch's 8.0 do not.
    boolean bare = kind.isEmpty() && match.group(1) == null && !text.contains(".");
    return bare || kind.equals("+ptx") ? List.of(sass, sass.asPtx()) : List.of(sass);
  }

  private static String choices(Toolkit toolkit) {
    return "This toolkit has: " + Text.join(toolkit.targets()) + ".";
  }

  /** Such as "sm_80 sm_90 + PTX 90". */
  public static String describe(List<Architecture> architectures) {
    String sass = Text.join(architectures.stream().filter(each -> !each.isPtx()).toList());
    String ptx =
        Text.join(
            architectures.stream().filter(Architecture::isPtx).map(Architecture::target).toList());
    if (ptx.isEmpty()) {
      return sass;
    }
    return sass.isEmpty() ? "PTX " + ptx : sass + " + PTX " + ptx;
  }
}
