package io.github.cudamaven.core.binary;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Version;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gathers the targets and the version evidence of a file's cubins and PTX. */
final class DeviceCode {
  private static final Pattern COMPILER =
      Pattern.compile(
          "Cuda compilation tools, release (\\d{1,2}\\.\\d), (V\\d{1,2}\\.\\d\\.\\d{1,4})");
  private static final int MAX_FACTS = 1000;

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
    for (Matcher match = COMPILER.matcher(text); match.find(); ) {
      add("compiler " + match.group(2), Version.parse(match.group(1)));
    }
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
          case 70, 71, 72, 73, 74, 75, 76, 77, 78, 80, 81, 82, 83, 84, 90, 91, 92 ->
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
