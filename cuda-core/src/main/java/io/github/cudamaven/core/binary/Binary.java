package io.github.cudamaven.core.binary;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.nvidia.DriverTable;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the bytes of one library or kernel show. {@code tables} keeps only the JNI exports. */
public record Binary(
    String name,
    long size,
    DynamicTables tables,
    List<Architecture> architectures,
    List<Evidence> evidence) {
  private static final Pattern SHARED_RUNTIME =
      Pattern.compile("libcudart\\.so\\.(\\d{1,2})\\b.*|cudart64_(1\\d|9|8)\\d?\\.dll");

  /** The releases that all evidence allows. Empty if there is none, or if it conflicts. */
  public List<Version> possibleReleases() {
    return evidence.stream()
        .flatMap(each -> each.releases().stream())
        .distinct()
        .filter(release -> evidence.stream().allMatch(each -> each.releases().contains(release)))
        .toList();
  }

  /** Major and minor; null unless the evidence leaves exactly one. */
  public @Nullable Version cudaVersion() {
    List<Version> possible = possibleReleases();
    return possible.size() == 1 ? possible.get(0) : null;
  }

  /** The major in the name of the shared runtime that it needs. */
  public OptionalInt sharedRuntimeMajor() {
    return tables.needs().stream()
        .map(SHARED_RUNTIME::matcher)
        .filter(Matcher::matches)
        .mapToInt(
            match -> Integer.parseInt(match.group(1) == null ? match.group(2) : match.group(1)))
        .findFirst();
  }

  public List<Architecture> sass() {
    return architectures.stream().filter(architecture -> !architecture.isPtx()).toList();
  }

  public List<Architecture> ptx() {
    return architectures.stream().filter(Architecture::isPtx).toList();
  }

  public @Nullable Version glibc() {
    return tables.newest("GLIBC");
  }

  public long jniExports() {
    return tables.exports().stream().filter(symbol -> symbol.startsWith("Java_")).count();
  }

  public String fileName() {
    return name.substring(name.lastIndexOf('/') + 1);
  }

  /** The oldest driver branch that runs it on some GPU; null if that is not known. */
  public @Nullable Integer oldestDriver() {
    List<Version> possible = possibleReleases();
    int branch =
        possible.isEmpty()
            ? 0
            : DriverTable.oldestDriver(possible.get(0), sass().isEmpty() && !ptx().isEmpty());
    return branch == 0 ? null : branch;
  }
}
