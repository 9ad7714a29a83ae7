package io.github.cudamaven.core.bindings;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.bindings.Declarations.Node;
import io.github.cudamaven.core.bindings.JavaTypes.JavaType;
import io.github.cudamaven.core.bindings.JavaTypes.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Writes the class for a struct or union: its layout, with the C compiler's offsets, and accessors.
 */
record StructWriter(JavaTypes types, List<String> unbound) {
  private static final String NO_LAYOUT =
      "a bit field, or a type that Java has no layout for; its bytes are padding";

  String write(Node record, String name) {
    List<Member> members = types.members(record);
    for (Member member : members) {
      if (member.type() == null) {
        unbound.add(name + "." + member.name() + ": " + NO_LAYOUT);
      }
    }
    return """

      /** The C %1$s {@code %2$s}. */
      public static final class %2$s {
        public static final GroupLayout LAYOUT = MemoryLayout.%1$sLayout(%3$s).withByteAlignment(%4$d).withName("%2$s");

        private %2$s() {}

        public static MemorySegment allocate(SegmentAllocator allocator) { return allocator.allocate(LAYOUT); }
    %5$s  }
    """
        .formatted(
            record.kind.toLowerCase(Locale.ROOT),
            name,
            layouts(record, members).stream()
                .map(layout -> "\n        " + layout)
                .collect(joining(",")),
            Math.max(1, record.bytes("align")),
            accessors(members, 0));
  }

  private static List<String> layouts(Node record, List<Member> members) {
    List<String> layouts = new ArrayList<>();
    long end = 0;
    for (Member member : members) {
      JavaType type = member.type();
      if (type != null) {
        if (member.offset() > end) {
          layouts.add("MemoryLayout.paddingLayout(" + (member.offset() - end) + ")");
        }
        String name =
            member.name().isEmpty() ? ".withoutName()" : ".withName(\"" + member.name() + "\")";
        layouts.add(type.layout() + name);
        end = Math.max(end, member.offset() + type.size());
      }
    }
    long size = record.bytes("size");
    if (end < size) {
      layouts.add("MemoryLayout.paddingLayout(" + (record.is("Union") ? size : size - end) + ")");
    }
    return layouts;
  }

  /** The fields of an anonymous member belong to the outer struct, as in C. */
  private String accessors(List<Member> members, long base) {
    StringBuilder text = new StringBuilder();
    for (Member member : members) {
      JavaType type = member.type();
      String name = JavaTypes.identifier(member.name());
      long offset = base + member.offset();
      if (type != null && member.name().isEmpty()) {
        text.append(accessors(types.members(member.cType()), offset));
      } else if (type != null && type.aggregate()) {
        text.append(
            "    public static MemorySegment %s(MemorySegment struct) { return struct.asSlice(%d%s); }\n"
                .formatted(name, offset, type.size() == 0 ? "" : ", " + type.size()));
      } else if (type != null) {
        text.append(
            "    public static %s %s(MemorySegment struct) { return struct.get(%s, %d); }\n"
                .formatted(type.java(), name, type.layout(), offset));
        text.append(
            "    public static void %s(MemorySegment struct, %s value) { struct.set(%s, %d, value); }\n"
                .formatted(name, type.java(), type.layout(), offset));
      }
    }
    return text.toString();
  }
}
