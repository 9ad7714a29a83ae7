package io.github.cudamaven.core.binary;

import io.github.cudamaven.loader.format.Version;
import io.github.cudamaven.loader.library.Bytes;
import io.github.cudamaven.loader.library.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * One pass over a whole file for fatbins, compiler strings and the static runtime, wherever a
 * linker put them.
 */
final class CudaScan {
  private static final int CHUNK = 1 << 20;
  private static final int OVERLAP = 8;
  private static final String RUNTIME_MARK = "cudaErrorInsufficientDriver";

  private static final String CUBLAS_MARK = "CUBLAS_LOGINFO_DBG";
  private static final String CUBLAS_LT_MARK = "CUBLASLT_LOG_LEVEL";
  private static final int MAX_FATBINS = 50_000;

  /** How much of a library's compressed code is unpacked to read it. */
  enum Depth {
    NONE,
    SAMPLE,
    ALL;

    /** Real code shrinks to a tenth at best. */
    long budget(long fileSize) {
      long sample = 128L << 20;
      return switch (this) {
        case NONE -> 0;
        case SAMPLE -> sample;
        case ALL -> sample + 16 * fileSize;
      };
    }
  }

  private final Bytes bytes;
  private final List<DeviceSection> sections;
  private final FatbinReader reader;
  private final List<Fatbin> fatbins = new ArrayList<>();
  private final DeviceFacts strings = new DeviceFacts();
  private final DeviceFacts runtimes = new DeviceFacts();
  private boolean hasRuntime;
  private boolean namesLibrary;
  private boolean hasCublas;
  private long fatbinEnd;

  private CudaScan(Bytes bytes, List<DeviceSection> sections, Depth depth) {
    this.bytes = bytes;
    this.sections = sections;
    this.reader = new FatbinReader(bytes, depth.budget(bytes.size()));
  }

  static DeviceCode of(Bytes bytes, List<DeviceSection> sections, Depth depth) {
    if (sections.size() > 16) {
      throw new MalformedException("it claims " + sections.size() + " device code sections");
    }
    CudaScan scan = new CudaScan(bytes, sections, depth);
    for (long start = 0; start < bytes.size(); start = Math.max(start + CHUNK, scan.fatbinEnd)) {
      // A large library takes many seconds, and no read here notices an interrupt.
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      scan.scan(start, bytes.read(start, (int) Math.min(CHUNK + OVERLAP, bytes.size() - start)));
    }
    List<Evidence> runtime =
        scan.hasRuntime ? List.copyOf(scan.runtimes.evidence.values()) : List.of();
    DeviceCode code =
        new DeviceCode(
            scan.fatbins,
            List.of(),
            List.copyOf(scan.strings.evidence.values()),
            runtime,
            scan.hasRuntime || scan.namesLibrary);
    return scan.hasCublas ? code.withNvidia(scan.ofCublas()) : code;
  }

  /**
   * A guess for a library with a static cuBLAS, whose link inputs are not known. A linker keeps an
   * archive's fatbins together.
   */
  private Predicate<Fatbin> ofCublas() {
    LongSummaryStatistics span =
        fatbins.stream()
            .filter(each -> each.role() == Fatbin.Role.REGISTERED && each.kernels().likeCublas())
            .mapToLong(Fatbin::offset)
            .summaryStatistics();
    Predicate<Fatbin> inSpan =
        each -> each.offset() >= span.getMin() && each.offset() <= span.getMax();
    // Those at its edges may have other names, but were built as those inside were.
    Function<Fatbin, List<Object>> build = each -> List.of(each.architectures(), each.evidence());
    Set<List<Object>> builds =
        fatbins.stream().filter(inSpan).map(build).collect(Collectors.toSet());
    return each -> each.role() == Fatbin.Role.EMBEDDED || builds.contains(build.apply(each));
  }

  private void scan(long start, byte[] chunk) {
    for (int i = 0; i < chunk.length - OVERLAP; i++) {
      int first = chunk[i];
      if (first == 0x50 && chunk[i + 1] == (byte) 0xed) {
        fatbin(start + i);
        i = (int) Math.min(chunk.length, Math.max(i, fatbinEnd - start - 1));
      } else if (first == (byte) 0xc7
          && chunk[i + 4] == 0
          && chunk[i + 5] == 0
          && chunk[i + 3] != 0) {
        runtimeVersion(start + i);
      } else if ((first | 0x20) == 'c' && chunk[i + 1] == 'u' && chunk[i + 3] == 'a') {
        words(start + i, chunk[i + 4], chunk[i + 5]);
      } else if (first == 'C' && chunk[i + 1] == 'U' && chunk[i + 2] == 'B' && !hasCublas) {
        String text = bytes.text(start + i, CUBLAS_MARK.length());
        hasCublas = text.equals(CUBLAS_MARK) || text.equals(CUBLAS_LT_MARK);
      }
    }
  }

  private void words(long at, byte fifth, byte sixth) {
    if (fifth == ' ' && sixth == 'c') {
      strings.addCompilerStrings(bytes.text(at, 64));
    } else if ((fifth == '.' || fifth == 'r') && !namesLibrary) {
      namesLibrary = bytes.text(at, 10).matches("(?s)cuda(\\.so|\\.dll|rt\\.so|rt64_).*");
    } else if (fifth == 'E' && !hasRuntime) {
      hasRuntime = bytes.text(at, RUNTIME_MARK.length()).equals(RUNTIME_MARK);
    }
  }

  private void fatbin(long at) {
    if (bytes.u64(at) != FatbinReader.START) {
      return;
    }
    Optional<DeviceSection> section =
        sections.stream().filter(each -> each.contains(at)).findFirst();
    if (reader.isWhole(at)) {
      if (fatbins.size() >= MAX_FATBINS) {
        throw new MalformedException("it has more than the limit of " + MAX_FATBINS + " fatbins");
      }
      fatbins.add(reader.read(at, section.map(DeviceSection::role).orElse(Fatbin.Role.EMBEDDED)));
      fatbinEnd = at + 16 + bytes.u64(at + 8);
    } else if (section.isPresent()) {
      throw new MalformedException("the fatbin at offset " + at + " is cut short or damaged");
    }
  }

  /**
   * On x86-64, cudaRuntimeGetVersion stores CUDART_VERSION through its first argument and returns
   * zero.
   */
  private void runtimeVersion(long at) {
    int register = bytes.u8(at + 1);
    long version = bytes.u32(at + 2);
    int next = bytes.u16(at + 6);
    boolean returnsZero = next == 0xc031 || next == 0xc030 || next == 0xc033 || next == 0xc35d;
    if ((register == 0x07 || register == 0x01)
        && returnsZero
        && version >= 7000
        && version < 40000
        && version % 10 == 0
        && version % 1000 < 100) {
      Version release = Version.of((int) version / 1000, (int) version % 1000 / 10);
      runtimes.add("CUDA runtime " + release, release);
    }
  }
}
