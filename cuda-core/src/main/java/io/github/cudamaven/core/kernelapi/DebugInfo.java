package io.github.cudamaven.core.kernelapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The DWARF 2 that {@code nvcc -G} writes into PTX, as rows of numbers.
 *
 * @param entries at every depth, in the order of the file
 * @param files the source files, by the numbers that the entries use
 */
record DebugInfo(List<DebugEntry> entries, Map<Long, String> files) {
  private static final Pattern FILE = Pattern.compile("(?m)^\\s*\\.file\\s+(\\d+) \"(.*)\"");
  private static final int PLUS_CONSTANT = 0x23;

  private record Abbreviation(int tag, boolean hasChildren, List<int[]> attributes) {}

  private record Reference(long offset) {}

  /** The text has one character for each byte. */
  static DebugInfo read(String ptx) {
    Map<Long, String> files = new HashMap<>();
    for (Matcher file = FILE.matcher(ptx); file.find(); ) {
      files.put(Long.parseLong(file.group(1)), JavaText.ofCString(file.group(2)));
    }
    ByteBuffer info = section(ptx, ".debug_info");
    return new DebugInfo(
        info.hasRemaining()
            ? entries(info, abbreviations(section(ptx, ".debug_abbrev")))
            : List.of(),
        files);
  }

  /** Labels, which stand for addresses, become zero. */
  private static ByteBuffer section(String ptx, String name) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Matcher start =
        Pattern.compile("\\.section\\s+" + Pattern.quote(name) + "\\s*\\{").matcher(ptx);
    if (start.find()) {
      StringTokenizer words =
          new StringTokenizer(
              ptx.substring(start.end(), ptx.indexOf('}', start.end())), " \t\r\n,");
      int width = 0;
      while (words.hasMoreTokens()) {
        String word = words.nextToken();
        if (word.startsWith(".b")) {
          width = Integer.parseInt(word.substring(2)) / 8;
        } else if (!word.endsWith(":")) {
          char first = word.charAt(0);
          long value =
              Character.isDigit(first) || first == '-' ? new BigInteger(word).longValue() : 0;
          for (int i = 0; i < width; i++) {
            bytes.write((int) (value >>> (8 * i)));
          }
        }
      }
    }
    return ByteBuffer.wrap(bytes.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static Map<Long, Abbreviation> abbreviations(ByteBuffer in) {
    Map<Long, Abbreviation> all = new HashMap<>();
    for (long code = leb(in, false); code != 0; code = leb(in, false)) {
      Abbreviation next = new Abbreviation((int) leb(in, false), in.get() != 0, new ArrayList<>());
      for (int[] pair = pair(in); pair[0] != 0; pair = pair(in)) {
        next.attributes().add(pair);
      }
      all.put(code, next);
    }
    return all;
  }

  private static int[] pair(ByteBuffer in) {
    return new int[] {(int) leb(in, false), (int) leb(in, false)};
  }

  private static List<DebugEntry> entries(ByteBuffer in, Map<Long, Abbreviation> abbreviations) {
    Map<Long, DebugEntry> all = new LinkedHashMap<>();
    while (in.remaining() > 4) {
      int unit = in.position();
      int end = unit + 4 + in.getInt();
      short version = in.getShort();
      if (version > 4) {
        throw new IllegalArgumentException("it is DWARF " + version);
      }
      in.position(in.position() + 5);
      Deque<DebugEntry> parents = new ArrayDeque<>();
      while (in.position() < end) {
        long offset = in.position();
        Abbreviation shape = abbreviations.get(leb(in, false));
        if (shape == null) {
          parents.poll();
          continue;
        }
        DebugEntry entry = new DebugEntry(shape.tag());
        shape.attributes().forEach(pair -> entry.attributes.put(pair[0], value(in, pair[1], unit)));
        all.put(offset, entry);
        if (!parents.isEmpty()) {
          parents.element().children.add(entry);
        }
        if (shape.hasChildren()) {
          parents.push(entry);
        }
      }
    }
    for (DebugEntry entry : all.values()) {
      entry.attributes.replaceAll(
          (key, value) ->
              value instanceof Reference to ? requireNonNull(all.get(to.offset())) : value);
    }
    return List.copyOf(all.values());
  }

  private static Object value(ByteBuffer in, int form, int unit) {
    return switch (form) {
      case 0x01, 0x07 -> in.getLong();
      case 0x03 -> block(in, in.getShort() & 0xffff);
      case 0x04 -> block(in, in.getInt());
      case 0x05 -> in.getShort() & 0xffffL;
      case 0x06, 0x17 -> in.getInt() & 0xffffffffL;
      case 0x08 -> string(in);
      case 0x09, 0x18 -> block(in, (int) leb(in, false));
      case 0x0a -> block(in, in.get() & 0xff);
      case 0x0b, 0x0c -> in.get() & 0xffL;
      case 0x0d -> leb(in, true);
      case 0x0f -> leb(in, false);
      case 0x10 -> new Reference(in.getLong());
      case 0x13 -> new Reference((long) unit + in.getInt());
      case 0x19 -> 1L;
      default -> throw new IllegalArgumentException("it has the DWARF form " + form);
    };
  }

  /** The only expression that matters here is a member's offset. */
  private static long block(ByteBuffer in, int length) {
    int end = in.position() + length;
    long offset = length > 1 && in.get() == PLUS_CONSTANT ? leb(in, false) : 0;
    in.position(end);
    return offset;
  }

  private static String string(ByteBuffer in) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (byte next = in.get(); next != 0; next = in.get()) {
      text.write(next);
    }
    return text.toString(UTF_8);
  }

  private static long leb(ByteBuffer in, boolean signed) {
    long value = 0;
    int shift = 0;
    byte next;
    do {
      next = in.get();
      value |= shift < Long.SIZE ? (next & 0x7fL) << shift : 0;
      shift += 7;
    } while (next < 0);
    return signed && shift < Long.SIZE && (next & 0x40) != 0 ? value | (-1L << shift) : value;
  }
}
