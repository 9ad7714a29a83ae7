package io.github.cudamaven.core.release;

import io.github.cudamaven.core.audit.Finding;
import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.DynamicTables;
import io.github.cudamaven.core.binary.Fatbin;
import io.github.cudamaven.core.binary.GpuRange;
import io.github.cudamaven.core.binary.KernelImage;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.loader.format.Architecture;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON report of inspect and check-release. A fact that the bytes do not show is null. */
public record Report(List<Entry> binaries, List<Finding> findings) {
  /**
   * The fatbins of a binary that have the same role and the same code. {@code nvidia} says whose
   * they are.
   */
  public record Group(List<String> architectures, Fatbin.Role role, boolean nvidia, long count) {
    static List<Group> of(List<Fatbin> fatbins, boolean nvidia) {
      Map<Group, Long> counts = new LinkedHashMap<>();
      fatbins.forEach(
          each ->
              counts.merge(
                  new Group(Entry.names(each.architectures()), each.role(), nvidia, 0),
                  1L,
                  Long::sum));
      return counts.entrySet().stream()
          .map(
              each ->
                  new Group(
                      each.getKey().architectures, each.getKey().role, nvidia, each.getValue()))
          .toList();
    }
  }

  /** One kernel, with what it takes on each architecture that it has machine code for. */
  public record Kernel(String name, String symbol, Map<String, KernelImage.Usage> usage) {}

  /**
   * One library or kernel file. {@code partial} has the architectures that some of its kernels
   * lack. Only inspect fills in {@code kernels}.
   */
  public record Entry(
      String name,
      String path,
      String artifact,
      @Nullable String platform,
      @Nullable String cudaVersion,
      List<String> evidence,
      List<String> sass,
      List<String> ptx,
      List<String> needs,
      List<String> searchPaths,
      @Nullable String glibc,
      @Nullable String glibcxx,
      long jniExports,
      @Nullable Integer oldestDriver,
      List<String> gpus,
      long size,
      @Nullable Integer cudaMajor,
      List<String> partial,
      List<Group> fatbins,
      @Nullable List<Kernel> kernels,
      boolean kernelsComplete) {
    static Entry of(NativesJar jar, Binary binary, @Nullable KernelList kernels) {
      DynamicTables tables = binary.tables();
      SortedMap<Integer, List<String>> majors = binary.majors();
      List<Architecture> supported = binary.architectures();
      return new Entry(
          binary.fileName(),
          binary.name(),
          jar.label(),
          tables.platform(),
          Objects.toString(binary.cudaVersion(), null),
          majors.values().stream().flatMap(List::stream).toList(),
          names(binary.sass()),
          names(binary.ptx()),
          tables.needs(),
          tables.searchPaths(),
          Objects.toString(binary.glibc(), null),
          Objects.toString(tables.newest("GLIBCXX"), null),
          binary.jniExports(),
          binary.oldestDriver(),
          names(GpuRange.of(supported)),
          binary.size(),
          majors.size() == 1 ? majors.firstKey() : null,
          names(
              binary.code().present().stream().filter(each -> !supported.contains(each)).toList()),
          Stream.concat(
                  Group.of(binary.code().own(), false).stream(),
                  Group.of(binary.code().nvidia(), true).stream())
              .toList(),
          kernels == null ? null : kernels.kernels(),
          kernels != null && kernels.complete());
    }

    private static List<String> names(List<?> items) {
      return items.stream().map(Object::toString).toList();
    }

    String describe() {
      String cuda = Objects.toString(cudaVersion, cudaMajor == null ? "unknown" : cudaMajor + ".x");
      String from = evidence.isEmpty() ? "" : ", from " + Text.commas(evidence);
      String cxx = glibcxx == null ? "" : ", with GLIBCXX_" + glibcxx;
      List<List<String>> rows =
          List.of(
              List.of("Platform", Objects.toString(platform, needs.isEmpty() ? "any" : "unknown")),
              List.of("CUDA", cuda + from),
              List.of("Device code", (Text.join(sass) + " " + Text.join(ptx)).strip()),
              List.of("In some kernels only", Text.join(partial)),
              List.of("GPUs", gpus.isEmpty() ? "" : "compute capability " + Text.commas(gpus)),
              List.of("Driver", oldestDriver == null ? "" : oldestDriver + " or later"),
              List.of("glibc", glibc == null ? "" : glibc + " or later" + cxx),
              List.of("Needs", Text.join(needs)),
              List.of("JNI exports", jniExports == 0 ? "" : Long.toString(jniExports)));
      List<String> lines =
          new ArrayList<>(Text.table(rows.stream().filter(row -> !row.get(1).isEmpty()).toList()));
      lines.addAll(KernelList.describe(kernels == null ? List.of() : kernels, kernelsComplete));
      return path + " (" + Text.size(size) + ")\n  " + String.join("\n  ", lines);
    }
  }

  static Report of(List<NativesJar> jars, boolean withKernels, Findings findings) {
    List<Entry> entries = new ArrayList<>();
    for (NativesJar jar : jars) {
      for (Binary binary : jar.binaries()) {
        entries.add(Entry.of(jar, binary, withKernels ? KernelList.read(jar, binary) : null));
      }
    }
    return new Report(entries, findings.list());
  }
}
