package io.github.cudamaven.core.kernelapi;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.github.cudamaven.core.binary.CxxName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A method has its kernel's name. It gets the namespace if several have that name, and what tells
 * the overloads apart if Java could not.
 */
final class MethodNames {
  private MethodNames() {}

  /** By symbol. */
  static Map<String, String> ofKernels(List<Declaration> kernels, JavaTypes types) {
    Map<String, List<Declaration>> groups =
        kernels.stream().collect(groupingBy(scoped(kernels), TreeMap::new, toList()));
    Map<String, String> names = new HashMap<>();
    Map<List<String>, Set<String>> taken = new HashMap<>();
    Function<Declaration, List<String>> erased =
        kernel -> kernel.types().stream().map(types::erased).toList();
    groups.forEach(
        (name, group) -> {
          boolean clash = group.stream().map(erased).distinct().count() < group.size();
          for (Declaration kernel : group) {
            String wanted = JavaText.identifier(clash ? name + suffix(kernel, group) : name);
            Set<String> alike = taken.computeIfAbsent(erased.apply(kernel), key -> new HashSet<>());
            names.put(kernel.symbol(), JavaText.unique(wanted, alike));
          }
        });
    return names;
  }

  /** What follows get and set, by symbol. */
  static Map<String, String> ofVariables(List<Declaration> variables) {
    Function<Declaration, String> scoped = scoped(variables);
    Set<String> taken = new HashSet<>(Set.of("Class"));
    Map<String, String> names = new HashMap<>();
    for (Declaration variable : variables) {
      String name = scoped.apply(variable) + variable.name().templateArguments();
      names.put(variable.symbol(), JavaText.unique(JavaText.camelCase(name), taken));
    }
    return names;
  }

  private static Function<Declaration, String> scoped(List<Declaration> all) {
    Map<String, Set<String>> meanings =
        all.stream()
            .map(Declaration::name)
            .collect(groupingBy(CxxName::name, mapping(CxxName::qualified, toSet())));
    return declaration -> {
      CxxName name = declaration.name();
      boolean ambiguous = requireNonNull(meanings.get(name.name())).size() > 1;
      return ambiguous ? name.qualified().replace("::", "_") : name.name();
    };
  }

  /** The template arguments if they are its own; otherwise also the parameters that differ. */
  private static String suffix(Declaration kernel, List<Declaration> group) {
    String arguments = kernel.name().templateArguments();
    long alike =
        group.stream().filter(other -> other.name().templateArguments().equals(arguments)).count();
    String text =
        arguments.isEmpty() || alike > 1 ? arguments + differences(kernel, group) : arguments;
    return JavaText.words(text.replace("-", "minus")).map(word -> "_" + word).collect(joining());
  }

  private static String differences(Declaration kernel, List<Declaration> group) {
    return IntStream.range(0, kernel.values().size())
        .filter(i -> group.stream().anyMatch(other -> differ(kernel, other, i)))
        .mapToObj(i -> " " + kernel.values().get(i).spelling())
        .collect(joining());
  }

  private static boolean differ(Declaration kernel, Declaration other, int parameter) {
    String own = kernel.values().get(parameter).spelling();
    return parameter < other.values().size()
        && !other.values().get(parameter).spelling().equals(own);
  }
}
