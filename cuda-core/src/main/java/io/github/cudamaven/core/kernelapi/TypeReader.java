package io.github.cudamaven.core.kernelapi;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.binary.CxxName;
import io.github.cudamaven.core.kernelapi.DeviceType.Scalar;
import io.github.cudamaven.core.kernelapi.DeviceType.Struct;
import io.github.cudamaven.core.kernelapi.DeviceType.Unsupported;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the types of one file's debug information into device types. */
final class TypeReader {
  private static final int MAX_CONSTANTS = 1000;
  private static final int BOOLEAN = 2;
  private static final int COMPLEX = 3;
  private static final int FLOAT = 4;

  private final Function<DebugEntry, Place> places;
  private final Map<DebugEntry, Struct> structs = new HashMap<>();
  private final Deque<Runnable> unfilled = new ArrayDeque<>();

  TypeReader(Function<DebugEntry, Place> places) {
    this.places = places;
  }

  DeviceType read(DebugEntry entry) {
    DeviceType type = type(entry);
    while (!unfilled.isEmpty()) {
      unfilled.remove().run();
    }
    return type;
  }

  private DeviceType type(DebugEntry declared) {
    DebugEntry entry = declared.bare();
    return switch (entry.tag) {
      case DebugEntry.BASE_TYPE -> scalar(entry);
      case DebugEntry.POINTER -> pointer(entry.type().bare());
      case DebugEntry.ARRAY -> array(entry);
      case DebugEntry.ENUMERATION -> enumeration(entry);
      case DebugEntry.STRUCT, DebugEntry.CLASS -> struct(entry);
      case DebugEntry.UNION -> new Unsupported("a union");
      case DebugEntry.REFERENCE, DebugEntry.RVALUE_REFERENCE -> new Unsupported("a reference");
      default -> new Unsupported("a type that Java has no match for");
    };
  }

  private static DeviceType scalar(DebugEntry entry) {
    long size = entry.number(DebugEntry.BYTE_SIZE);
    long encoding = entry.number(DebugEntry.ENCODING);
    Stream<Scalar> choices =
        encoding == BOOLEAN
            ? Stream.of(Scalar.BOOLEAN)
            : encoding == FLOAT
                ? Stream.of(Scalar.FLOAT, Scalar.DOUBLE)
                : Stream.of(Scalar.BYTE, Scalar.SHORT, Scalar.INT, Scalar.LONG);
    return choices
        .filter(scalar -> scalar.size() == size && encoding != COMPLEX)
        .map(DeviceType.class::cast)
        .findFirst()
        .orElse(new Unsupported("a number of " + 8 * size + " bits (" + entry.name() + ")"));
  }

  private DeviceType pointer(DebugEntry target) {
    if (target.tag == DebugEntry.FUNCTION_TYPE) {
      return new Unsupported("a function pointer");
    }
    DebugEntry leaf = target;
    while (leaf.tag == DebugEntry.ARRAY) {
      leaf = leaf.type().bare();
    }
    if (leaf.is(DebugEntry.STRUCT, DebugEntry.CLASS)) {
      Scalar half = half(leaf);
      boolean unknown = leaf.number(DebugEntry.BYTE_SIZE) == 0;
      return new DeviceType.Pointer(half != null ? half : unknown ? null : later(leaf));
    }
    return new DeviceType.Pointer(leaf.tag == DebugEntry.VOID ? null : type(leaf));
  }

  private DeviceType array(DebugEntry entry) {
    DeviceType type = type(entry.type());
    for (int i = entry.children.size() - 1; i >= 0; i--) {
      type = new DeviceType.Array(type, entry.children.get(i).number(DebugEntry.COUNT));
    }
    return type;
  }

  /** An enum that only names a width, as std::byte does, is a number. */
  private DeviceType enumeration(DebugEntry entry) {
    DeviceType base = scalar(entry);
    if (!(base instanceof Scalar scalar)
        || entry.children.isEmpty()
        || entry.children.size() > MAX_CONSTANTS) {
      return base;
    }
    Map<String, Long> constants = new LinkedHashMap<>();
    entry.children.forEach(each -> constants.put(name(each), each.number(DebugEntry.VALUE)));
    return new DeviceType.Enumeration(name(entry), places.apply(entry), scalar, constants);
  }

  private static @Nullable Scalar half(DebugEntry entry) {
    return switch (entry.name()) {
      case "__half" -> Scalar.HALF;
      case "__nv_bfloat16" -> Scalar.BFLOAT16;
      default -> null;
    };
  }

  private DeviceType struct(DebugEntry entry) {
    Scalar half = half(entry);
    if (half != null) {
      return half;
    }
    Struct struct = later(entry);
    fill(struct, entry);
    return struct;
  }

  /** What is only pointed to may hold the struct that is being read, so it has to wait. */
  private Struct later(DebugEntry entry) {
    return structs.computeIfAbsent(
        entry,
        key -> {
          Struct struct =
              new Struct(name(entry), places.apply(entry), entry.number(DebugEntry.BYTE_SIZE));
          unfilled.add(() -> fill(struct, entry));
          return struct;
        });
  }

  private void fill(Struct struct, DebugEntry entry) {
    if (struct.fields.isEmpty() && struct.problem == null) {
      addFields(struct, entry, 0);
      if (DeviceType.areTooMany(struct.fields.stream().map(DeviceType.Field::type))
          || struct.size() > Integer.MAX_VALUE) {
        struct.problem = "a struct that is too large for a Java record (" + struct.name() + ")";
      }
    }
  }

  private void addFields(Struct struct, DebugEntry entry, long start) {
    for (DebugEntry member : entry.children(DebugEntry.MEMBER)) {
      String name = member.name();
      long offset = start + member.number(DebugEntry.OFFSET);
      DebugEntry bare = member.type().bare();
      // The compiler shows a base class as a member.
      if ((name.isEmpty() || name.startsWith("__b_"))
          && bare.is(DebugEntry.STRUCT, DebugEntry.CLASS)) {
        addFields(struct, bare, offset);
        continue;
      }
      DeviceType type = fieldType(member);
      if (type.problem() != null) {
        String where = " (" + struct.name() + (name.isEmpty() ? "" : "::" + name) + ")";
        struct.problem =
            type instanceof Struct ? type.problem() : "a struct with " + type.problem() + where;
      } else if (type.size() > 0) {
        struct.fields.add(new DeviceType.Field(name, offset, type));
      }
    }
  }

  private DeviceType fieldType(DebugEntry member) {
    if (member.number(DebugEntry.BIT_SIZE) != 0) {
      return new Unsupported("a bit field");
    }
    return member.name().startsWith("__vptr")
        ? new Unsupported("virtual members")
        : type(member.type());
  }

  /** Without its namespace. A type that has no name in C++ is Anonymous. */
  private static String name(DebugEntry entry) {
    CxxName name = CxxName.of(entry.name());
    boolean unnamed = name.name().matches("|_Z.*|__[CE]\\d+|\\{.*");
    return unnamed ? "Anonymous" : name.name() + name.templateArguments();
  }

  /** A type as its source spells it. */
  static String spelling(DebugEntry type) {
    return switch (type.tag) {
      case DebugEntry.POINTER -> spelling(type.type()) + "*";
      case DebugEntry.CONST ->
          type.type().tag == DebugEntry.POINTER
              ? spelling(type.type())
              : "const " + spelling(type.type());
      case DebugEntry.VOLATILE, DebugEntry.RESTRICT -> spelling(type.type());
      case DebugEntry.ARRAY ->
          spelling(type.type())
              + type.children.stream()
                  .map(each -> "[" + each.number(DebugEntry.COUNT) + "]")
                  .collect(joining());
      case DebugEntry.VOID -> "void";
      default -> name(type);
    };
  }
}
