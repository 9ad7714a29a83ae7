package io.github.cudamaven.core.jni;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against javac -h. */
class JniHeadersTest {
  @TempDir Path folder;

  @Test
  void namesAndTypesAreThoseOfJavac() {
    Workspace space = new Workspace(folder.resolve("p"));
    space.java(
        "my_pkg/Odd",
        """
        package my_pkg;
        public class Odd {
          static final int SIZE = 4;
          static final double HALF = 0.5;
          static class Oops extends java.io.IOException {}
          native void over(int a);
          native long[] over(String[][] a, Class<?> b, byte[] c);
          native void over();
          static native Oops größe_1(RuntimeException e, Object o, boolean b, char c);
          native float plain(String s);
          float plain() { return 0; }
          static class In$ner { native double call(short s); }
        }
        """,
        "-h",
        folder.resolve("javac").toString());
    JavaClasses classes = JavaClasses.scan(space.project().classes());
    JniHeaders.write(classes, folder.resolve("ours"));
    assertThat(Disk.children(folder.resolve("ours")).stream().map(Disk::name))
        .containsExactlyElementsOf(
            Disk.children(folder.resolve("javac")).stream().map(Disk::name).toList());
    assertThat(declarations("ours")).hasSize(6).isEqualTo(declarations("javac"));
    assertThat(Disk.read(folder.resolve("ours/my_pkg_Odd.h")))
        .contains("#define my_pkg_Odd_SIZE 4L", "#define my_pkg_Odd_HALF 0.5");
  }

  private List<String> declarations(String name) {
    return Disk.children(folder.resolve(name)).stream()
        .flatMap(file -> Pattern.compile("JNIEXPORT[^;]*").matcher(Disk.read(file)).results())
        .map(match -> match.group().replaceAll("\\s", ""))
        .toList();
  }
}
