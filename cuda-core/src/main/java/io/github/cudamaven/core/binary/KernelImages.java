package io.github.cudamaven.core.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.cudamaven.loader.format.Architecture;
import io.github.cudamaven.loader.library.Bytes;
import io.github.cudamaven.loader.library.MalformedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The cubins and PTX texts of a library or a kernel file, unpacked one at a time. NVIDIA's own code
 * is left out.
 */
public final class KernelImages {
  static final int MAX_IMAGE = 256 << 20;

  private static final long MAX_UNPACKED = 2L << 30;

  private KernelImages() {}

  /**
   * Hands over each image until the receiver returns false. Returns whether it got all: one that is
   * damaged, or larger than 256 MiB, is left out.
   */
  public static boolean read(Path file, Binary binary, Predicate<KernelImage> receiver) {
    return BinaryReader.open(
        file,
        binary.name(),
        bytes -> {
          FatbinReader fatbins = new FatbinReader(bytes, MAX_UNPACKED);
          boolean whole = true;
          for (Fatbin fatbin : binary.code().own()) {
            for (FatbinReader.Entry entry : entries(bytes, fatbins, fatbin)) {
              Optional<KernelImage> image =
                  entry.code().get().flatMap(code -> image(code, entry.architecture()));
              whole &= image.isPresent();
              if (image.isPresent() && !receiver.test(image.get())) {
                return false;
              }
            }
          }
          return whole;
        });
  }

  private static List<FatbinReader.Entry> entries(Bytes bytes, FatbinReader reader, Fatbin fatbin) {
    if (bytes.u64(fatbin.offset()) != FatbinReader.START) {
      Optional<byte[]> code =
          bytes.size() > MAX_IMAGE
              ? Optional.empty()
              : Optional.of(bytes.read(0, (int) bytes.size()));
      return List.of(new FatbinReader.Entry(fatbin.architectures().get(0), () -> code));
    }
    // The cubins that go into a device link are not those that run.
    return reader.entries(fatbin.offset()).stream()
        .filter(entry -> fatbin.role() != Fatbin.Role.RELOCATABLE || entry.architecture().isPtx())
        .toList();
  }

  private static Optional<KernelImage> image(byte[] code, Architecture architecture) {
    try {
      return Optional.of(
          architecture.isPtx()
              ? PtxReader.read(new String(code, ISO_8859_1), architecture)
              : new CubinReader(new Bytes(code), architecture).read());
    } catch (MalformedException unreadable) {
      return Optional.empty();
    }
  }
}
