package io.github.cudamaven.core.bindings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.bindings.CastXml.Macro;
import io.github.cudamaven.core.bindings.Declarations.Node;
import io.github.cudamaven.loader.nvidia.ToolkitLayout;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses what to bind, and writes the Java class. */
final class ClassWriter {
  private static final Pattern STRING = Pattern.compile("\"([ !#-\\[\\]-~]|\\\\[nt\"\\\\])*+\"");
  private static final Pattern REAL =
      Pattern.compile(
          "\\(*(-?(?:\\d+\\.\\d*|\\.\\d+|\\d+(?=[eE]))(?:[eE][+-]?\\d{1,2})?)([fF]?)\\)*");
  // Results of __builtin_classify_type.
  private static final int LAST_INTEGER_CLASS = 4;
  private static final int POINTER_CLASS = 5;

  /**
   * Which files' declarations are bound without being referred to: functions from fewer than types
   * and constants.
   */
  record Scope(Predicate<Path> functions, Predicate<Path> types) {}

  final List<String> unbound = new ArrayList<>();
  final Map<String, String> methods = new TreeMap<>();
  final Map<String, Constant> constants = new LinkedHashMap<>();

  private final BindingsRequest request;
  private final List<Macro> macros;
  private final Declarations declarations;
  private final Scope scope;
  private final Predicate<String> wanted;
  private final JavaTypes types;

  ClassWriter(BindingsRequest request, CastXml castXml, Scope scope) {
    this.request = request;
    this.scope = scope;
    macros = castXml.macros(scope.types());
    declarations = castXml.declarations(macros);
    wanted = request.filter();
    types = new JavaTypes(declarations, request.className());
  }

  /** Returns the text of each struct and each method, by its C name. */
  Map<String, String> bind() {
    List<Macro> others = bindFunctions();
    Set<Node> wantedByAlias =
        declarations.all("Typedef").stream()
            .filter(typedef -> wanted.test(typedef.name()))
            .map(typedef -> typedef.type("type"))
            .collect(Collectors.toSet());
    for (Node type : declarations.all("Struct", "Union", "Enumeration")) {
      boolean named =
          wantedByAlias.contains(type) || (!type.name().isEmpty() && wanted.test(type.name()));
      if (scope.types().test(type.file())
          && (named || type.children.stream().anyMatch(value -> wanted.test(value.name())))) {
        types.reach(type, "");
      }
    }
    for (Node variable : declarations.all("Variable")) {
      if (scope.functions().test(variable.file()) && wanted.test(variable.name())) {
        unbound.add(variable.name() + ": a variable");
      }
    }
    for (Node type : types.enums) {
      type.children.forEach(value -> integer(value.name(), value.get("init"), type.bytes("size")));
    }
    bindMacros(others);
    Map<String, String> members = new LinkedHashMap<>();
    StructWriter structs = new StructWriter(types, unbound);
    types.records.forEach(
        (record, name) ->
            members.put(
                record.kind.toLowerCase(Locale.ROOT) + " " + name, structs.write(record, name)));
    members.putAll(methods);
    return members;
  }

  /**
   * {@code libraries} are the file names to open, Linux's first; none to use what the class loader
   * has loaded.
   */
  String write(List<String> libraries, String origin, OtherSystem other) {
    Map<String, String> members = bind();
    if (members.isEmpty() && constants.isEmpty()) {
      String filter =
          request.includes().isEmpty()
              ? ""
              : " and matches " + Option.INCLUDES.element() + " " + request.includes();
      throw new CudaException(
          "Nothing in " + origin + " can be bound" + filter + ".",
          unbound,
          "Give a C header, and patterns such as cuMem*.");
    }
    StringBuilder body = new StringBuilder();
    constants.forEach(
        (name, constant) ->
            body.append(constant.field(name, other.constants().getOrDefault(name, constant))));
    members.forEach(
        (name, text) -> body.append(other.guard(name, text, !methods.containsKey(name))));
    return Disk.unchecked(ClassWriter::template)
        .formatted(
            origin.replaceAll("[^\\w. +-]", "_"),
            request.packageName(),
            unbound.stream().map(line -> "// Not bound: " + line + "\n").collect(joining()),
            request.className(),
            body + other.nestedClass(),
            each(libraries.stream(), "\"%s\""),
            each(
                Stream.concat(ToolkitLayout.VARIABLES.stream(), Stream.of(ToolkitLayout.CONDA)),
                "System.getenv(\"%s\")"),
            each(ToolkitLayout.FOLDERS.stream(), "\"%s\""));
  }

  private static String template() throws IOException {
    try (InputStream input = ClassWriter.class.getResourceAsStream("Bindings.java.template")) {
      return new String(requireNonNull(input).readAllBytes(), UTF_8);
    }
  }

  private static String each(Stream<String> names, String form) {
    return names.map(form::formatted).collect(joining(", "));
  }

  /** Returns the wanted macros that do not rename a function. */
  private List<Macro> bindFunctions() {
    Map<String, Node> bySymbol = new TreeMap<>();
    for (Node function : declarations.all("Function")) {
      if (scope.functions().test(function.file()) && function.get("artificial").isEmpty()) {
        bySymbol.put(function.name(), function);
      }
    }
    List<Macro> renames =
        macros.stream().filter(macro -> bySymbol.containsKey(macro.expansion())).toList();
    Map<String, Node> byName = new TreeMap<>(bySymbol);
    // cuMemAlloc_v2 is known by its documented name alone; a function with a mere alias keeps its
    // own too.
    renames.stream()
        .filter(macro -> macro.expansion().matches(".*_(v\\d+|ptds|ptsz)"))
        .forEach(macro -> byName.remove(macro.expansion()));
    renames.forEach(
        macro -> byName.put(macro.name(), requireNonNull(bySymbol.get(macro.expansion()))));
    byName.keySet().removeIf(wanted.negate());
    FunctionWriter writer = new FunctionWriter(types, unbound);
    byName.forEach(
        (name, function) ->
            writer.write(name, function).ifPresent(text -> methods.put(name, text)));
    return macros.stream()
        .filter(macro -> !bySymbol.containsKey(macro.expansion()) && wanted.test(macro.name()))
        .toList();
  }

  private void bindMacros(List<Macro> others) {
    Map<String, String> probes = new HashMap<>();
    declarations.all("Enumeration").stream()
        .flatMap(type -> type.children.stream())
        .filter(value -> value.name().startsWith(CastXml.PROBE))
        .forEach(
            value -> probes.put(value.name().substring(CastXml.PROBE.length()), value.get("init")));
    for (Macro macro : others) {
      String name = macro.name();
      Matcher real = REAL.matcher(macro.expansion());
      String value = probes.get("v" + name);
      int kind = Integer.parseInt(probes.getOrDefault("k" + name, "-1"));
      if (value != null && kind == POINTER_CLASS) {
        long address = new BigInteger(value).longValue();
        constant("MemorySegment", name, "MemorySegment.ofAddress(" + address + "L)");
      } else if (value != null && kind <= LAST_INTEGER_CLASS) {
        integer(name, value, Long.parseLong(probes.getOrDefault("s" + name, "8")));
      } else if (real.matches()) {
        constant(real.group(2).isEmpty() ? "double" : "float", name, real.group(1) + real.group(2));
      } else if (STRING.matcher(macro.expansion()).matches()) {
        constant("String", name, macro.expansion());
      } else if (macro.functionLike() || !macro.expansion().isEmpty()) {
        String what =
            macro.functionLike() ? "function-like macro" : "macro that is not a plain constant";
        unbound.add(name + ": a " + what);
      }
    }
  }

  private void integer(String name, String value, long size) {
    constant(size > 4 ? "long" : "int", name, value);
  }

  private void constant(String type, String name, String value) {
    constants.putIfAbsent(name, new Constant(type, value));
  }
}
