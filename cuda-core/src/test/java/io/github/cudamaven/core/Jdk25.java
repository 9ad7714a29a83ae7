package io.github.cudamaven.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.process.ProcessResult;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Command lines of the JDK that compiles and runs generated code, set to start quickly. */
public final class Jdk25 {
  private static final List<String> OPTIONS =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");
  private static final Path FOLDER = Path.of("target/javac-for-tests").toAbsolutePath();
  private static final Path ARCHIVE = FOLDER.resolve("javac.jsa");
  private static boolean archived;

  private Jdk25() {}

  public static List<String> java(Object... arguments) {
    return command("java", OPTIONS.stream(), arguments);
  }

  /** It compiles for Java 22. */
  public static List<String> javac(Object... arguments) {
    archiveJavacsClasses();
    return javacWith("-XX:SharedArchiveFile=" + ARCHIVE, arguments);
  }

  private static List<String> javacWith(String option, Object... arguments) {
    Stream<String> forJvm = Stream.concat(OPTIONS.stream(), Stream.of(option)).map("-J"::concat);
    return command("javac", Stream.concat(forJvm, Stream.of("--release=22")), arguments);
  }

  private static List<String> command(String program, Stream<String> options, Object... arguments) {
    Path path = Installed.tool("jdk-25/lib/jvm/bin/" + program);
    return Stream.concat(Stream.concat(Stream.of(path), options), Stream.of(arguments))
        .map(Object::toString)
        .toList();
  }

  /** Loading its classes takes javac longer than compiling a test's few files. */
  private static synchronized void archiveJavacsClasses() {
    if (archived) {
      return;
    }
    Disk.delete(FOLDER);
    Path source =
        Disk.write(
            FOLDER.resolve("A.java"), "/** A. */ record A(Runnable r) { A() { this(() -> {}); } }");
    List<String> command =
        javacWith("-XX:ArchiveClassesAtExit=" + ARCHIVE, "-Xlint", "-Xdoclint:html", source);
    ProcessResult result =
        new LocalProcessRunner().run(new Command(command, FOLDER, System.getenv()));
    assertThat(result.status()).as(result.output()).isZero();
    archived = true;
  }
}
