package io.github.cudamaven.core.kernelapi;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Text;
import io.github.cudamaven.loader.format.Signature;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes the {@link Signature} of a declaration. */
final class Signatures {
  private Signatures() {}

  static Signature of(Declaration declaration) {
    Map<String, String> layouts = new TreeMap<>();
    for (DeviceType.Named type : DeviceType.reachable(declaration.types())) {
      layouts.merge(label(type), Hashes.of(List.of(layout(type))).substring(0, 8), String::concat);
    }
    return Signature.parse(
        String.join(
            "|",
            (declaration.isKernel() ? "kernel" : "variable")
                + (declaration.everywhere() ? "" : "?"),
            declaration.symbol(),
            Text.join(declaration.sizes()),
            declaration.types().stream().map(Signatures::label).collect(joining(" ")),
            Text.join(layouts.entrySet()),
            Text.join(declaration.names())));
  }

  /** Template arguments are left out, as int64_t is long on Linux and long long on Windows. */
  private static String label(DeviceType type) {
    if (type instanceof DeviceType.Scalar scalar) {
      return scalar.label;
    }
    if (type instanceof DeviceType.Pointer pointer) {
      DeviceType element = pointer.element();
      return element == null ? Signature.ANY : label(element) + "*";
    }
    if (type instanceof DeviceType.Array array) {
      return label(array.element()) + "[" + array.length() + "]";
    }
    return ((DeviceType.Named) type).name().replaceFirst("<.*", "");
  }

  /** A type's own members, without what is inside them. */
  static String layout(DeviceType.Named type) {
    if (type instanceof DeviceType.Enumeration enumeration) {
      return type.size() + " " + enumeration.constants();
    }
    List<DeviceType.Field> fields = ((DeviceType.Struct) type).fields;
    return type.size() + " " + fields.stream().map(Signatures::member).collect(joining(" "));
  }

  private static String member(DeviceType.Field field) {
    DeviceType type = field.type();
    boolean opaque =
        type.leaf() instanceof DeviceType.Pointer pointer
            && !(pointer.element() instanceof DeviceType.Scalar);
    return field.name() + ":" + (opaque ? "*" + type.size() : label(type)) + "@" + field.offset();
  }
}
