package io.github.cudamaven.launch;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Reads the signatures in a generated class's {@link KernelFile}. */
final class AssumedSignatures {
  private AssumedSignatures() {}

  static List<String> of(Class<?> generated) {
    KernelFile annotation = generated.getAnnotation(KernelFile.class);
    if (annotation != null) {
      return List.of(annotation.signatures());
    }
    // Compiled against the first cuda-launch, a class has the annotation in its file alone.
    String file = "/" + generated.getName().replace('.', '/') + ".class";
    try (InputStream input = generated.getResourceAsStream(file)) {
      return input == null
          ? List.of()
          : amongConstants(new DataInputStream(new BufferedInputStream(input)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The tags and sizes are those of section 4.4 of the JVM's specification. */
  private static List<String> amongConstants(DataInputStream classFile) throws IOException {
    List<String> lines = new ArrayList<>();
    classFile.skipNBytes(8);
    int left = classFile.readUnsignedShort() - 1;
    while (left > 0) {
      int tag = classFile.readUnsignedByte();
      left -= tag == 5 || tag == 6 ? 2 : 1;
      switch (tag) {
        case 1 -> lines.add(classFile.readUTF());
        case 5, 6 -> classFile.skipNBytes(8);
        case 7, 8, 16, 19, 20 -> classFile.skipNBytes(2);
        case 15 -> classFile.skipNBytes(3);
        default -> classFile.skipNBytes(4);
      }
    }
    // These classes do not mark a kernel that some variant has no record of, so any may be one.
    return lines.stream()
        .filter(line -> line.matches("(kernel|variable)\\??(\\|[^|]*){4,}"))
        .map(line -> line.replaceFirst("^kernel\\|", "kernel?|"))
        .toList();
  }
}
