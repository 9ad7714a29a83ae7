package io.github.cudamaven.core.kernelapi;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.loader.format.Signature;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes the {@link Signature} of a declaration. */
final class Signatures {
  private Signatures() {}

  static Signature of(Declaration declaration) {
    Map<String, String> layouts = new TreeMap<>();
    DeviceType.reachable(declaration.types())
        .forEach(
            type ->
                layouts.merge(
                    label(type), Hashes.of(List.of(layout(type))).substring(0, 8), String::concat));
    return Signature.parse(
        String.join(
            "|",
            (declaration.isKernel() ? "kernel" : "variable")
                + (declaration.everywhere() ? "" : "?"),
            declaration.symbol(),
            declaration.sizes().stream().map(String::valueOf).collect(joining(" ")),
            declaration.types().stream().map(Signatures::label).collect(joining(" ")),
            layouts.entrySet().stream()
                .map(each -> each.getKey() + "=" + each.getValue())
                .collect(joining(" ")),
            declaration.values().stream().map(Declaration.Value::name).collect(joining(" "))));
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
    return type.size()
        + " "
        + ((DeviceType.Struct) type)
            .fields.stream()
                .map(
                    field ->
                        field.name()
                            + ":"
                            + (field.type().leaf() instanceof DeviceType.Pointer pointer
                                    && !(pointer.element() instanceof DeviceType.Scalar)
                                ? "*" + field.type().size()
                                : label(field.type()))
                            + "@"
                            + field.offset())
                .collect(joining(" "));
  }
}
