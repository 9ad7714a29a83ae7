package io.github.cudamaven.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A program or a generated class that was compiled against an earlier release keeps linking. */
class ReleasedApiTest {
  private static final String PACKAGE = "io.github.cudamaven.launch.";

  @Test
  void everyReleasedTypeAndMemberIsStillThere() throws Exception {
    List<String> released =
        Files.readAllLines(Path.of("src/test/resources/released/aed37e4/api.txt"));
    List<String> now = new ArrayList<>();
    for (String name : released.stream().map(line -> line.split(":")[0]).distinct().toList()) {
      now.addAll(api(Class.forName(PACKAGE + name, false, getClass().getClassLoader())));
    }
    assertThat(now).containsAll(released);
  }

  /** A line does not say which class declares a member, so that it may move to a superclass. */
  static List<String> api(Class<?> type) {
    // Only JDK 23 and later say that a class is sealed.
    List<String> lines =
        new ArrayList<>(List.of(type.toGenericString().replaceFirst("(non-)?sealed ", "")));
    supertypes(type)
        .filter(each -> Modifier.isPublic(each.getModifiers()) && each != Object.class)
        .forEach(each -> lines.add("is a " + each.getName()));
    for (Constructor<?> constructor : type.getConstructors()) {
      lines.add(constructor.toGenericString());
    }
    for (Field field : type.getFields()) {
      lines.add(field.toGenericString().replace(field.getDeclaringClass().getName() + ".", ""));
    }
    for (Method method : type.getMethods()) {
      String owner = method.getDeclaringClass().getName();
      if (owner.startsWith(PACKAGE)) {
        lines.add(method.toGenericString().replace(owner + ".", ""));
      }
    }
    return lines.stream()
        .map(line -> (type.getName() + ": " + line).replace(PACKAGE, ""))
        .distinct()
        .sorted()
        .toList();
  }

  private static Stream<Class<?>> supertypes(Class<?> type) {
    return Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
        .flatMap(each -> Stream.concat(Stream.of(each), supertypes(each)));
  }
}
