package io.github.cudamaven.core.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.library.Bytes;
import io.github.cudamaven.loader.library.MalformedException;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gathers the targets, the kernels and the version evidence of one fatbin, cubin or PTX file. */
final class DeviceFacts {
  private static final Pattern COMPILER =
      Pattern.compile(
          "Cuda compilation tools, release (\\d{1,2}\\.\\d), (V\\d{1,2}\\.\\d\\.\\d{1,4})");
  private static final Pattern KERNEL =
      Pattern.compile("(?:\0\\.text\\.|\\.entry\\s+)([\\w$]{1,400})");
  private static final Pattern CUBLAS_NAMES =
      Pattern.compile("cublas|cutlass_\\d|magma_|xmma|[hsdcz]gemm_\\d");
  private static final int MAX_FACTS = 100;
  private static final int MAX_KERNELS = 8;
  private static final int MAX_NAME = 100;

  final Set<String> kernels = new LinkedHashSet<>();
  boolean examined;
  boolean namedLikeCublas;
  boolean zstd;

  final SortedSet<Architecture> architectures = new TreeSet<>();
  final Map<String, Evidence> evidence = new TreeMap<>();

  void add(Architecture architecture) {
    if (architectures.size() >= MAX_FACTS) {
      throw new MalformedException("it claims more than " + MAX_FACTS + " architectures");
    }
    architectures.add(architecture);
  }

  void add(String source, Version... releases) {
    if (releases.length > 0 && evidence.size() < MAX_FACTS) {
      evidence.put(source, new Evidence(source, List.of(releases)));
    }
  }

  void addCompilerStrings(String text) {
    Matcher match = COMPILER.matcher(text);
    for (int at = text.indexOf("Cuda compilation");
        at >= 0;
        at = text.indexOf("Cuda compilation", at + 1)) {
      if (match.region(at, text.length()).lookingAt()) {
        add("compiler " + match.group(2), Version.parse(match.group(1)));
      }
    }
  }

  /** Reads a cubin, in which each function has a section named after it, or PTX. */
  void examine(byte[] code) {
    examined = true;
    String text = new String(code, ISO_8859_1);
    boolean cubin = text.startsWith("\177ELF") && code.length >= 24;
    if (cubin) {
      addCubinVersion(new Bytes(code).u32(20));
    }
    addCompilerStrings(text);
    String start = cubin ? "\0.text." : ".entry";
    Matcher kernel = KERNEL.matcher(text);
    for (int at = text.indexOf(start), seen = 0;
        at >= 0 && seen < MAX_FACTS;
        at = text.indexOf(start, at + 1), seen++) {
      if (kernel.region(at, text.length()).lookingAt()) {
        namedLikeCublas |= CUBLAS_NAMES.matcher(kernel.group(1)).find();
        if (kernels.size() < MAX_KERNELS) {
          kernels.add(plainName(kernel.group(1)));
        }
      }
    }
  }

  private static String plainName(String symbol) {
    String name = CxxName.of(symbol).qualified().replace("(anonymous namespace)::", "");
    return name.substring(0, Math.min(name.length(), MAX_NAME));
  }

  /** Code that could not be examined is taken to have kernels. */
  Fatbin toFatbin(long offset, long id, Fatbin.Role role) {
    Fatbin.Kernels found =
        new Fatbin.Kernels(!examined || !kernels.isEmpty(), List.copyOf(kernels), namedLikeCublas);
    return new Fatbin(
        offset, id, role, List.copyOf(architectures), List.copyOf(evidence.values()), found, zstd);
  }

  /**
   * Cubins of ELF ABI 7 have the release in e_version. Later ones have 1 there, and a compiler
   * string in a note.
   */
  void addCubinVersion(long version) {
    if (version >= 50 && version < 200) {
      add("cubin version " + version, Version.of((int) version / 10, (int) version % 10));
    }
  }

  /**
   * From the release history in the PTX ISA manual. An ISA that it does not list is no evidence.
   */
  void addPtxVersion(int major, int minor) {
    int isa = minor > 9 ? 0 : major * 10 + minor;
    int[] releases =
        switch (isa) {
          case 60, 61, 62 -> new int[] {isa + 30};
          case 63, 64, 65 -> new int[] {isa + 37};
          case 70, 71, 72, 73, 74, 75, 76, 77, 78, 80, 81, 82, 83, 84, 90, 91, 92, 93 ->
              new int[] {isa + 40};
          case 85 -> new int[] {125, 126};
          case 86, 87, 88 -> new int[] {isa + 41};
          default -> new int[0];
        };
    add(
        "PTX ISA " + major + "." + minor,
        Arrays.stream(releases)
            .mapToObj(release -> Version.of(release / 10, release % 10))
            .toArray(Version[]::new));
  }
}
