package io.github.cudamaven.core.binary;

import io.github.cudamaven.loader.format.Version;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * One pass over a whole file for fatbins, compiler strings and the static runtime, wherever a
 * linker put them.
 */
final class CudaScan {
  private static final int CHUNK = 1 << 20;
  private static final int OVERLAP = 8;
  private static final String RUNTIME_MARK = "cudaErrorInsufficientDriver";

  private final Bytes bytes;
  private final List<DeviceSection> sections;
  private final DeviceCode code = new DeviceCode();
  private final FatbinReader fatbins;
  private final Set<Version> runtimes = new TreeSet<>();
  private boolean hasRuntime;
  private long fatbinEnd;

  private CudaScan(Bytes bytes, List<DeviceSection> sections) {
    this.bytes = bytes;
    this.sections = sections;
    this.fatbins = new FatbinReader(bytes, code);
  }

  static DeviceCode of(Bytes bytes, List<DeviceSection> sections) {
    if (sections.size() > 16) {
      throw new MalformedException("it claims " + sections.size() + " device code sections");
    }
    CudaScan scan = new CudaScan(bytes, sections);
    for (long start = 0; start < bytes.size(); start += CHUNK) {
      scan.scan(start, bytes.read(start, (int) Math.min(CHUNK + OVERLAP, bytes.size() - start)));
    }
    if (scan.hasRuntime) {
      scan.runtimes.forEach(version -> scan.code.add("CUDA runtime " + version, version));
    }
    return scan.code;
  }

  private void scan(long start, byte[] chunk) {
    for (int i = 0; i < chunk.length - OVERLAP; i++) {
      int first = chunk[i];
      if (first == 0x50 && chunk[i + 1] == (byte) 0xed) {
        fatbin(start + i);
      } else if (first == (byte) 0xc7
          && chunk[i + 4] == 0
          && chunk[i + 5] == 0
          && chunk[i + 3] != 0) {
        runtimeVersion(start + i);
      } else if ((first | 0x20) == 'c' && chunk[i + 1] == 'u' && chunk[i + 3] == 'a') {
        words(start + i, chunk[i + 4], chunk[i + 5]);
      }
    }
  }

  private void words(long at, byte fifth, byte sixth) {
    if (fifth == ' ' && sixth == 'c') {
      code.addCompilerStrings(bytes.text(at, 64));
    } else if (fifth == 'E' && !hasRuntime) {
      hasRuntime = bytes.text(at, RUNTIME_MARK.length()).equals(RUNTIME_MARK);
    }
  }

  private void fatbin(long at) {
    if (at < fatbinEnd || bytes.u64(at) != FatbinReader.START) {
      return;
    }
    Optional<DeviceSection> section =
        sections.stream().filter(each -> each.contains(at)).findFirst();
    if (fatbins.isWhole(at)) {
      fatbins.read(at, section.map(DeviceSection::relocatable).orElse(false));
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
      runtimes.add(Version.of((int) version / 1000, (int) version % 1000 / 10));
    }
  }
}
