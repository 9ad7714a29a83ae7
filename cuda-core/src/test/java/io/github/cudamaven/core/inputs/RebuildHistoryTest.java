package io.github.cudamaven.core.inputs;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.StaticArchives;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Seeded histories of edits, interrupts and edits during a compile. After each, the build gives the
 * library of a build with an empty cache.
 */
class RebuildHistoryTest {
  private static final String MAIN =
      """
      #include "value.h"
      #include <sdk.h>
      #include <installed.h>
      #if __has_include("optional.h")
      #define OPTIONAL 7
      #else
      #define OPTIONAL 0
      #endif
      #ifndef N
      #define N 0
      #endif
      extern "C" { int vendored(); int chosen(); int f0() { return 10; } int f1() { return 11; } int f2() { return 12; } }
      """;
  private static final String LINKING = "target_link_libraries(x v)\n";
  private static final String EMBEDDING = "asm(\".section .rodata\\n.incbin \\\"%s\\\"\\n.text\");";

  @TempDir Path folder;
  private Workspace space;
  private Random random;
  private final List<String> history = new ArrayList<>();

  private void create(boolean cmake) {
    space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning(MAIN, "VALUE + SDK + INSTALLED + OPTIONAL + N + vendored() + chosen()");
    Path root = space.root;
    space.includes.addAll(List.of(root.resolve("first"), root.resolve("second")));
    space.write("second/value.h", "#define VALUE 1\n");
    space.write("spare/value.h", "#define VALUE 99\n");
    IntStream.range(0, 3).forEach(i -> space.write("sdk" + i + "/sdk.h", "#define SDK " + i));
    Workspace.link(root.resolve("current"), Path.of("sdk0"));
    space.compilerOptions.addAll(List.of("-isystem", root + "/current"));
    Disk.write(folder.resolve("system/installed.h"), "#define INSTALLED 0\n");
    space.compilerOptions.addAll(List.of("-isystem", folder + "/system"));
    space.write("blob", "0");
    StaticArchives.ofC(space, "late/libv.a", "int vendored(void) { return 5; }");
    space.linkerOptions.addAll(
        List.of(
            "-L" + root + "/early",
            "-L" + root + "/late",
            "-Wl," + space.write("link.ld", "chosen = f0;")));
    space.links.add("v");
    if (cmake) {
      space.withCmake(LINKING);
    }
  }

  /** Changes one input. Half of the files that it writes keep an old time stamp. */
  private void edit() {
    int number = random.nextInt(3);
    int kind = random.nextInt(16);
    history.add("edit " + kind + "/" + number);
    Path root = space.root;
    Path shadow =
        root.resolve(List.of("first/value.h", "src/main/cuda/value.h", "first/sdk.h").get(number));
    Path source = root.resolve("src/main/cuda/extra" + number + ".cpp");
    switch (kind) {
      case 0 ->
          write(shadow, "#define " + (number == 2 ? "SDK " : "VALUE ") + random.nextInt(3) + "5\n");
      case 1 -> Disk.delete(shadow);
      case 2 -> write(root.resolve("second/value.h"), "#define VALUE " + number + "\n");
      case 3 ->
          write(
              source,
              "#include \"value.h\"\nint extra" + number + " = VALUE + " + random.nextInt(2) + ";");
      case 4 -> Disk.delete(source);
      case 5 -> toggle(root.resolve("first/optional.h"), () -> space.write("first/optional.h", ""));
      case 6 -> Workspace.link(root.resolve("current"), Path.of("sdk" + number));
      case 7 -> write(root.resolve("link.ld"), "chosen = f" + number + ";");
      case 8 ->
          toggle(
              root.resolve("early/libv.a"),
              () -> StaticArchives.ofC(space, "early/libv.a", "int vendored(void) { return 6; }"));
      case 9 ->
          StaticArchives.ofC(space, "late/libv.a", "int vendored(void) { return " + number + "; }")
              .toFile()
              .setLastModified(1000);
      case 10 -> space.exec("sh", "-c", "mv second moving; mv spare second; mv moving spare");
      case 11 ->
          toggle(
              root.resolve("src/main/cuda/embed.cpp"),
              () -> space.source("embed.cpp", EMBEDDING.formatted(root.resolve("blob"))));
      case 12 -> write(folder.resolve("system/installed.h"), "#define INSTALLED " + number + "\n");
      case 13 -> {
        if (space.cmake != null) {
          space.withCmake(
              LINKING
                  + "target_include_directories(x BEFORE PRIVATE %s/own%d)\n"
                      .formatted(root, number));
        }
      }
      case 14 -> {
        Path own = root.resolve("own" + number + "/value.h");
        toggle(own, () -> write(own, "#define VALUE 3" + number + "\n"));
      }
      default -> write(root.resolve("blob"), "" + number);
    }
  }

  private void write(Path file, String text) {
    Disk.write(file, text);
    if (random.nextBoolean()) {
      assertThat(file.toFile().setLastModified(1000)).isTrue();
    }
  }

  private static void toggle(Path file, Runnable create) {
    if (Files.exists(file)) {
      Disk.delete(file);
    } else {
      create.run();
    }
  }

  /** Builds, and disturbs one of the first programs just before or just after it runs. */
  private void buildDisturbed(Runnable disturbance) {
    AtomicInteger countdown = new AtomicInteger(random.nextInt(space.cmake == null ? 6 : 3));
    Runnable point =
        () -> {
          if (countdown.getAndDecrement() == 0) {
            disturbance.run();
          }
        };
    space.runner =
        command -> {
          point.run();
          ProcessResult result = new LocalProcessRunner().run(command);
          point.run();
          return result;
        };
    try {
      space.build();
    } catch (CancellationException | CudaException e) {
      // An interrupt ends the build, and so does a source that is deleted under the compiler.
      history.add("ended early");
    }
    space.runner = new LocalProcessRunner();
  }

  /** As after kill -9: whatever the build saves on its way out is lost. */
  private void buildKilled() {
    Path work = space.root.resolve("target/cuda/linux-x86_64-cpu");
    Map<Path, byte[]> saved = new HashMap<>();
    AtomicBoolean killed = new AtomicBoolean();
    buildDisturbed(
        () -> {
          Disk.children(work, name -> name.matches("ledger|.*\\.state"))
              .forEach(file -> saved.put(file, Disk.bytes(file)));
          killed.set(true);
          throw new CancellationException();
        });
    if (killed.get()) {
      Disk.children(work, name -> name.matches("ledger|.*\\.state")).forEach(Disk::delete);
      saved.forEach(Disk::write);
    }
  }

  private void step() {
    int kind = random.nextInt(8);
    history.add("step " + kind);
    edit();
    switch (kind) {
      case 0, 1 -> buildDisturbed(this::edit);
      case 2 -> {
        buildKilled();
        edit();
      }
      case 3 -> {
        space.buildType = Target.BuildType.DEBUG;
        buildKilled();
        space.buildType = Target.BuildType.RELEASE;
      }
      case 4 -> space.defines.put("N", "" + random.nextInt(3));
      case 5 -> Disk.delete(space.root.resolve("target/cuda"));
      default -> edit();
    }
  }

  /** The same sources, with a build folder and a cache that are empty. */
  private byte[] cleanLibrary() throws IOException {
    Path work = space.root.resolve("target/cuda");
    Path aside = Files.move(work, folder.resolve("aside"));
    Path objects = space.cache.resolve("objects");
    Path cacheAside = Files.move(Disk.folder(objects), folder.resolve("cache aside"));
    Path hashes = space.cache.resolve("hashes");
    Path hashesAside = Files.move(Disk.folder(hashes), folder.resolve("hashes aside"));
    space.build();
    byte[] library = Disk.bytes(space.library());
    Stream.of(work, objects, hashes).forEach(Disk::delete);
    Files.move(hashesAside, hashes);
    Files.move(aside, work);
    Files.move(cacheAside, objects);
    return library;
  }

  @ParameterizedTest
  @CsvSource({"false,1,60", "true,2,20"})
  void anyHistoryGivesTheLibraryOfACleanBuild(boolean cmake, long seed, int rounds)
      throws IOException {
    random = new Random(seed);
    create(cmake);
    for (int round = 0; round < rounds; round++) {
      step();
      space.build();
      byte[] incremental = Disk.bytes(space.library());
      assertThat(Hashes.of(incremental))
          .as(history.toString())
          .isEqualTo(Hashes.of(cleanLibrary()));
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"false,3", "false,4", "true,5", "true,6"})
  void longerHistoriesDoToo(boolean cmake, long seed) throws IOException {
    anyHistoryGivesTheLibraryOfACleanBuild(cmake, seed, cmake ? 60 : 150);
  }
}
