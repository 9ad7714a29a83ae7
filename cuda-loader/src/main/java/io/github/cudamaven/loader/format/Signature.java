package io.github.cudamaven.core.kernelapi;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * All that a generated method assumes of a kernel or a variable. Its one-line form is stored in
 * class files and natives jars; docs/formats.md describes it.
 *
 * @param everywhere false if some architecture or CUDA version may lack it
 * @param layouts a hash for each struct and enum that it holds or points to, by name
 */
public record Signature(
    String symbol,
    boolean isKernel,
    boolean everywhere,
    List<Long> sizes,
    List<String> types,
    Map<String, String> layouts) {
  private static final String ANY = "void*";

  static Signature of(Declaration declaration) {
    Map<String, String> layouts = new TreeMap<>();
    DeviceType.reachable(declaration.types())
        .forEach(
            type ->
                layouts.merge(
                    label(type), Hashes.of(List.of(layout(type))).substring(0, 8), String::concat));
    return new Signature(
        declaration.symbol(),
        declaration.isKernel(),
        declaration.everywhere(),
        declaration.sizes(),
        declaration.types().stream().map(Signature::label).toList(),
        layouts);
  }

  /** Template arguments are left out, as int64_t is long on Linux and long long on Windows. */
  private static String label(DeviceType type) {
    if (type instanceof DeviceType.Scalar scalar) {
      return scalar.label;
    }
    if (type instanceof DeviceType.Pointer pointer) {
      DeviceType element = pointer.element();
      return element == null ? ANY : label(element) + "*";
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

  /** Throws IllegalArgumentException if it is no such line. */
  public static Signature parse(String line) {
    String[] parts = line.split("\\|", -1);
    if (parts.length < 5) {
      throw new IllegalArgumentException(line + " is no signature");
    }
    Map<String, String> layouts = new TreeMap<>();
    words(parts[4])
        .forEach(pair -> layouts.put(pair.replaceFirst("=.*", ""), pair.replaceFirst(".*=", "")));
    return new Signature(
        parts[1],
        parts[0].startsWith("kernel"),
        !parts[0].endsWith("?"),
        words(parts[2]).map(Long::valueOf).toList(),
        words(parts[3]).toList(),
        layouts);
  }

  private static Stream<String> words(String text) {
    return Arrays.stream(text.split(" ")).filter(word -> !word.isEmpty());
  }

  public String line() {
    return String.join(
        "|",
        (isKernel ? "kernel" : "variable") + (everywhere ? "" : "?"),
        symbol,
        sizes.stream().map(String::valueOf).collect(joining(" ")),
        String.join(" ", types),
        layouts.entrySet().stream()
            .map(each -> each.getKey() + "=" + each.getValue())
            .collect(joining(" ")));
  }

  /**
   * How another differs from this one, as in "has (double), not (float)". The compiler does not
   * describe a struct that is only passed on by pointer, so that matches any.
   */
  public Optional<String> differenceOf(Signature other) {
    boolean same =
        sizes.equals(other.sizes)
            && types.size() == other.types.size()
            && IntStream.range(0, types.size())
                .allMatch(
                    i ->
                        types.get(i).equals(other.types.get(i))
                            || hides(other, i)
                            || other.hides(this, i));
    if (!same && !types.equals(other.types)) {
      return Optional.of(
          "has (" + Text.commas(other.types) + "), not (" + Text.commas(types) + ")");
    }
    // A pointer member's type is not in its struct's hash, and shows only among the layouts.
    List<String> gone =
        layouts.keySet().stream().filter(name -> !other.layouts.containsKey(name)).toList();
    List<String> added =
        other.layouts.keySet().stream().filter(name -> !layouts.containsKey(name)).toList();
    if (same && !gone.isEmpty() && !added.isEmpty()) {
      return Optional.of("points to " + Text.commas(added) + ", not " + Text.commas(gone));
    }
    List<String> changed =
        layouts.keySet().stream()
            .filter(
                name ->
                    other.layouts.containsKey(name)
                        && !Objects.equals(layouts.get(name), other.layouts.get(name)))
            .toList();
    return same && changed.isEmpty()
        ? Optional.empty()
        : Optional.of("has other members, offsets or values in " + Text.commas(changed));
  }

  private boolean hides(Signature other, int index) {
    String theirs = other.types.get(index);
    return types.get(index).equals(ANY)
        && theirs.endsWith("*")
        && other.layouts.containsKey(theirs.substring(0, theirs.length() - 1));
  }
}
