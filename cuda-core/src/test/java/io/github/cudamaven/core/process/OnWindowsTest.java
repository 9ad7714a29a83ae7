package io.github.cudamaven.core.process;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Wine;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.inputs.FileHashes;
import io.github.cudamaven.loader.internal.Renames;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a Windows JVM does, under wine. */
@Tag("slow")
class OnWindowsTest {
  @TempDir Path folder;

  /** Runs in the Windows JVM. */
  static final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
      Path here = Path.of("").toAbsolutePath();
      switch (arguments[0]) {
        case "quotes" -> {
          List<String> line = new ArrayList<>(List.of(here.resolve("echo.exe").toString()));
          line.addAll(Files.readAllLines(here.resolve("arguments.txt")));
          System.out.print(
              new LocalProcessRunner().run(new Command(line, here, System.getenv())).output());
        }
        case "rename" -> renameWhileOpen(here.resolve("held"), Long.parseLong(arguments[1]));
        default -> {
          List<String> names = List.of(here.resolve("sdk.h").toString(), "x.obj", "own.h");
          FileHashes first = new FileHashes(here, Map.of());
          names.forEach(first::of);
          FileHashes second = new FileHashes(here, first.all());
          names.forEach(second::of);
          names.forEach(
              name ->
                  System.out.println(
                      second.all().get(name) == first.all().get(name) ? "kept" : "read"));
        }
      }
    }

    private static void renameWhileOpen(Path file, long millis) throws IOException {
      InputStream scanner = new FileInputStream(Disk.write(file, "old").toFile());
      CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS)
          .execute(
              () ->
                  Disk.unchecked(
                      () -> {
                        scanner.close();
                        return 0;
                      }));
      try {
        Disk.write(file, "new");
      } catch (UncheckedIOException e) {
        System.out.print("refused ");
      }
      System.out.print(Disk.read(file));
    }
  }

  private String run(Workspace space, String... arguments) {
    space.environment.putAll(Wine.environment());
    String classPath =
        Stream.of(Main.class, Disk.class, Renames.class)
            .map(type -> Stamp.location(type).toString())
            .collect(joining(":"));
    return space.exec(
        Stream.concat(
                Stream.of(
                    "wine", Wine.java(), "-cp", Wine.classPath(classPath), Main.class.getName()),
                Stream.of(arguments))
            .toArray());
  }

  @Test
  void argumentsKeepTheirQuotes() {
    Workspace space = new Workspace(folder.resolve("p"));
    List<String> arguments =
        List.of(
            "/DMSG=\"hi\"",
            "/DMSG=\"hi there\"",
            "/DP=\"c:\\\\a\\\\\"",
            "\"whole\"",
            "c:\\my dir\\",
            "/DQ=\"a\\\"b\" c");
    space.write("arguments.txt", String.join("\n", arguments));
    space.write(
        "echo.c", "#include <stdio.h>\nint main(int n, char** v) { while (--n) puts(*++v); }");
    space.exec("x86_64-w64-mingw32-gcc", "echo.c", "-o", "echo.exe");
    assertThat(run(space, "quotes").lines()).containsSequence(arguments);
  }

  @Test
  void aRenameWaitsForAScannerButNotForEver() {
    Workspace space = new Workspace(folder.resolve("p"));
    assertThat(run(space, "rename", "300")).endsWith("new").doesNotContain("refused");
    assertThat(run(space, "rename", "600000")).endsWith("refused old");
  }

  @Test
  void everyFileIsReadAgainAsThereIsNoChangeTime() {
    Workspace space = new Workspace(folder.resolve("p"));
    Stream.of("sdk.h", "x.obj", "own.h")
        .forEach(
            name ->
                assertThat(space.write(name, name).toFile().setLastModified(1_000_000_000_000L))
                    .isTrue());
    assertThat(run(space, "hashes").lines()).containsSequence("read", "read", "read");
  }
}
