package io.github.cudamaven.core.bindings;

import java.math.BigInteger;

/**
 * An enumerator or a constant macro.
 *
 * @param type the Java type
 * @param value a Java expression; for an integer, the number as C has it
 */
record Constant(String type, String value) {
  /** The field, which has the other system's value when it runs there. */
  String field(String name, Constant other) {
    boolean widened = type.equals("int") && other.type.equals("long") && !value.equals(other.value);
    String as = widened ? "long" : type;
    boolean ofOneKind = type.replace("int", "long").equals(other.type.replace("int", "long"));
    String expression = literal(as);
    if (ofOneKind && !other.literal(as).equals(expression)) {
      expression = "OtherSystem$.RUNNING ? " + other.literal(as) + " : " + expression;
    }
    return "  public static final %s %s = %s;\n"
        .formatted(as, JavaTypes.identifier(name), expression);
  }

  private String literal(String as) {
    return switch (as) {
      case "int" -> Integer.toString(new BigInteger(value).intValue());
      case "long" -> new BigInteger(value).longValue() + "L";
      default -> value;
    };
  }
}
