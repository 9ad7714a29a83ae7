package io.github.cudamaven.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.base.Disk;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Compiles a workspace's classes, for Java 8. */
final class Javac {
  private static byte[] lib;

  private Javac() {}

  static void compile(Path source, Path classes, String... options) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-d",
                classes.toString(),
                "--release",
                "8",
                "-Xlint:-options",
                "-proc:none",
                "-encoding",
                "UTF-8",
                "-cp",
                Workspace.loaderPath() + File.pathSeparator + classes,
                source.toString()));
    arguments.addAll(List.of(options));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
  }

  /** Nearly every test has the class Lib, so it is compiled once. */
  static synchronized void addLib(Workspace space) {
    Path source = space.write("src/main/java/Lib.java", Programs.LIB);
    Path classes = space.project().classes();
    if (lib == null) {
      compile(source, classes);
      lib = Disk.bytes(classes.resolve("Lib.class"));
    }
    Disk.write(classes.resolve("Lib.class"), lib);
  }
}
