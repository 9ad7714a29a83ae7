package io.github.cudamaven.core.bindings;

import java.math.BigInteger;

/**
 * An enumerator or a constant macro.
 *
 * @param type the Java type
 * @param value a Java expression; for an integer, the number as C has it
 */
record Constant(String type, String value) {
  /** The type that holds this value and another system's. */
  String typeWith(Constant other) {
    boolean widened = type.equals("int") && other.type.equals("long") && !value.equals(other.value);
    return widened ? "long" : type;
  }

  boolean isOfOneKindWith(Constant other) {
    return type.replace("int", "long").equals(other.type.replace("int", "long"));
  }

  String literal(String as) {
    return switch (as) {
      case "int" -> Integer.toString(new BigInteger(value).intValue());
      case "long" -> new BigInteger(value).longValue() + "L";
      default -> value;
    };
  }
}
