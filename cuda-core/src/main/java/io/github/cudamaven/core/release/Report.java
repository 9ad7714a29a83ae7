package io.github.cudamaven.core.release;

import io.github.cudamaven.core.audit.Finding;
import io.github.cudamaven.core.audit.Findings;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.core.binary.Binary;
import io.github.cudamaven.core.binary.DynamicTables;
import io.github.cudamaven.core.jar.NativesJar;
import io.github.cudamaven.loader.format.Architecture;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The JSON report of inspect and check-release. A fact that the bytes do not show is null. */
public record Report(List<Entry> binaries, List<Finding> findings) {
  /** One library or kernel. */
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
      long size) {
    static Entry of(NativesJar jar, Binary binary) {
      DynamicTables tables = binary.tables();
      return new Entry(
          binary.fileName(),
          binary.name(),
          jar.label(),
          tables.platform(),
          Objects.toString(binary.cudaVersion(), null),
          names(binary.evidence()),
          names(binary.sass()),
          names(binary.ptx()),
          tables.needs(),
          tables.searchPaths(),
          Objects.toString(binary.glibc(), null),
          Objects.toString(tables.newest("GLIBCXX"), null),
          binary.jniExports(),
          binary.oldestDriver(),
          binary.architectures().stream().map(Architecture::gpus).distinct().toList(),
          binary.size());
    }

    private static List<String> names(List<?> items) {
      return items.stream().map(Object::toString).toList();
    }

    String describe() {
      List<List<String>> rows = new ArrayList<>();
      String from = evidence.isEmpty() ? "" : ", from " + String.join(", ", evidence);
      String cxx = glibcxx == null ? "" : ", with GLIBCXX_" + glibcxx;
      rows.add(
          List.of("Platform", Objects.toString(platform, needs.isEmpty() ? "any" : "unknown")));
      rows.add(List.of("CUDA", Objects.toString(cudaVersion, "unknown") + from));
      rows.add(List.of("Device code", (Text.join(sass) + " " + Text.join(ptx)).strip()));
      rows.add(
          List.of("GPUs", gpus.isEmpty() ? "" : "compute capability " + String.join(", ", gpus)));
      rows.add(List.of("Driver", oldestDriver == null ? "" : oldestDriver + " or later"));
      rows.add(List.of("glibc", glibc == null ? "" : glibc + " or later" + cxx));
      rows.add(List.of("Needs", Text.join(needs)));
      rows.add(List.of("JNI exports", jniExports == 0 ? "" : Long.toString(jniExports)));
      rows.removeIf(row -> row.get(1).isEmpty());
      return path + " (" + Text.size(size) + ")\n  " + String.join("\n  ", Text.table(rows));
    }
  }

  static Report of(List<NativesJar> jars, Findings findings) {
    return new Report(
        jars.stream()
            .flatMap(jar -> jar.binaries().stream().map(binary -> Entry.of(jar, binary)))
            .toList(),
        findings.list());
  }
}
