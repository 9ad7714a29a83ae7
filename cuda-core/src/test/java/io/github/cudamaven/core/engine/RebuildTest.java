package io.github.cudamaven.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Ages;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.process.ProcessResult;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is rebuilt, what comes from the cache, and that neither is ever stale. */
class RebuildTest {
  @TempDir Path folder;

  private Workspace create(String name) {
    Workspace space =
        Workspace.withLibrary(folder.resolve(name), "0")
            .source("jni.cpp", "#include \"value.h\"\n" + Workspace.JNI.formatted("VALUE"));
    space.includes.addAll(List.of(space.root.resolve("first"), space.root.resolve("second")));
    space.write("second/value.h", "#define VALUE 1\n");
    return space;
  }

  private static void editUnseen(Path file, String text) throws IOException {
    FileTime time = Files.getLastModifiedTime(file);
    Files.writeString(file, text);
    Files.setLastModifiedTime(file, time);
  }

  @Test
  void anUnchangedBuildRunsNothingAndASecondCheckoutCompilesNothing() {
    Workspace space = create("p").cuda("13.0").source("k.cu", Workspace.KERNEL);
    Stamp stamp = Stamp.of(space.build());
    assertThat(Stamp.of(space.build())).isEqualTo(stamp);
    assertThat(space.commands).isEmpty();
    Workspace second = create("elsewhere").cuda("13.0").source("k.cu", Workspace.KERNEL);
    assertThat(second.build()).hasSameBinaryContentAs(space.results.get(0).jar());
    assertThat(second.commands).isEmpty();
  }

  @Test
  void aChangedDefineRebuildsAndIsNamed() throws IOException {
    Workspace space = create("p");
    space.build();
    editUnseen(space.root.resolve("second/value.h"), "#define VALUE N\n");
    space.defines.put("N", "2");
    assertThat(space.buildAndRun()).isEqualTo("cpu 2");
    assertThat(space.logText()).contains("jni.cpp (a define changed)");
  }

  @Test
  void anEditThatKeepsTheTimeStampRebuildsOnlyWhatReadsIt() throws Exception {
    Workspace space = create("p").source("extra.cpp", "int extra() { return 0; }");
    Ages.waitUntilSettled(space.root.resolve("src/main/cuda/extra.cpp"));
    space.build();
    editUnseen(space.root.resolve("second/value.h"), "#define VALUE 3\n");
    assertThat(space.buildAndRun()).isEqualTo("cpu 3");
    assertThat(space.logText()).contains("jni.cpp (value.h changed)").doesNotContain("extra.cpp (");
  }

  @Test
  void aDeletedSourceLinksAgain() throws IOException {
    Workspace space = create("p").source("extra.cpp", "int extra() { return 0; }");
    space.build();
    Files.delete(space.root.resolve("src/main/cuda/extra.cpp"));
    space.build();
    assertThat(space.logText()).contains("link libx.so (the list of objects changed)");
  }

  @Test
  void anotherToolkitRebuilds() {
    Workspace space = create("p").set(Option.INCLUDE_DIRECTORIES, "second");
    space.build();
    space.cuda("12.4").source("k.cu", Workspace.KERNEL).build();
    space.cuda("12.9").build();
    assertThat(space.logText()).contains("(the toolkit changed)");
  }

  @Test
  void aNewHeaderShadowsAnOldOne() {
    Workspace space =
        create("p")
            .cuda("13.0")
            .source("jni.cpp", "int value();\n" + Workspace.JNI.formatted("value()"))
            .source(
                "sub/k.cu",
                "#include \"value.h\"\n"
                    + "#if __has_include(\"more.h\")\n"
                    + "#include \"more.h\"\n"
                    + "#endif\n"
                    + "int value() { return VALUE; }");
    space.build();
    space.write("first/value.h", "#define VALUE 2\n");
    assertThat(space.buildAndRun()).isEqualTo("cuda13 2");
    assertThat(space.source("sub/value.h", "#define VALUE 3\n").buildAndRun())
        .isEqualTo("cuda13 3");
    assertThat(space.source("more.h", "#undef VALUE\n#define VALUE 4\n").buildAndRun())
        .isEqualTo("cuda13 4");
  }

  @Test
  void filesThatNoDepfileListsAreInputsToo() {
    Workspace space =
        create("p")
            .source(
                "jni.cpp",
                "asm(\".section .rodata\\n"
                    + "blob: .incbin \\\"blob.bin\\\"\\n"
                    + ".text\");\n"
                    + "extern __attribute__((visibility(\"hidden\"))) const char blob[];\n"
                    + Workspace.JNI.formatted("N + blob[0] - '0'"))
            .source("blob.bin", "1");
    space.write("flags.rsp", "-DN=10");
    space.compilerOptions.add("@flags.rsp");
    assertThat(space.buildAndRun()).isEqualTo("cpu 11");
    space.write("flags.rsp", "-DN=20");
    assertThat(space.buildAndRun()).isEqualTo("cpu 21");
    assertThat(space.source("blob.bin", "2").buildAndRun()).isEqualTo("cpu 22");
  }

  @Test
  void damageToTheCacheOrTheBuildFolderIsRepaired() {
    Workspace space = create("p");
    space.sharesProbes = false;
    byte[] right = Disk.bytes(space.build());
    Random random = new Random(1);
    for (int round = 0; round < 12; round++) {
      for (Path file :
          Stream.of(space.cache, space.root.resolve("target/cuda"))
              .flatMap(root -> Disk.files(root).stream())
              .filter(file -> Disk.size(file) > 0)
              .toList()) {
        byte[] bytes = Disk.bytes(file);
        bytes[random.nextInt(bytes.length)] ^= 0x55;
        if (random.nextBoolean()) {
          Disk.write(file, random.nextBoolean() ? bytes : Arrays.copyOf(bytes, bytes.length / 2));
        }
      }
      assertThat(space.build()).as("round " + round).hasBinaryContent(right);
    }
  }

  @Test
  void aCompilerThatDiesHalfWayLeavesNothingThatIsUsed() {
    Workspace space = create("p");
    space.build();
    space.write("second/value.h", "#define VALUE 2\n");
    space.runner =
        command -> {
          Disk.write(
              space.root.resolve(command.arguments().get(command.arguments().indexOf("-o") + 1)),
              "half");
          return new ProcessResult(1, "No space left on device");
        };
    assertThat(space.refusal()).contains("No space left");
    space.runner = new LocalProcessRunner();
    space.write("second/value.h", "#define VALUE 1\n");
    assertThat(space.buildAndRun()).isEqualTo("cpu 1");
  }

  @Test
  void aHeaderEditedDuringTheCompileIsNotCachedUnderItsNewContent() {
    Workspace space = create("p");
    space.runner =
        command -> {
          ProcessResult outcome = new LocalProcessRunner().run(command);
          if (command.arguments().contains("-c")) {
            space.write("second/value.h", "#define VALUE 2\n");
          }
          return outcome;
        };
    space.build();
    assertThat(space.buildAndRun()).isEqualTo("cpu 2");
  }

  @Test
  void buildsThatShareACacheAtOnceAllSucceed() {
    List<Path> jars =
        Parallel.map(
            IntStream.range(0, 4).mapToObj(i -> create("p" + i)).toList(), 4, Workspace::build);
    assertThat(jars.stream().map(Hashes::of).distinct()).hasSize(1);
  }

  private static List<ProcessHandle> working(Stream<ProcessHandle> processes, String source) {
    return processes.filter(each -> each.info().commandLine().orElse("").contains(source)).toList();
  }

  @Test
  void aFailureEndsEveryOtherCompilerWithItsChildren() throws Exception {
    // nvcc's preprocessor reads this pipe for as long as the test holds it open.
    Path pipe = folder.resolve("pipe");
    String endless = "endless" + ProcessHandle.current().pid() + ".cu";
    Workspace space =
        create("p")
            .cuda("13.0")
            .source(endless, "#include \"" + pipe + "\"")
            .source("wrong.cpp", "nope");
    space.exec("mkfifo", pipe);
    List<OutputStream> held = new ArrayList<>();
    List<ProcessHandle> children = new ArrayList<>();
    space.runner =
        command -> {
          if (command.arguments().contains("src/main/cuda/wrong.cpp")) {
            // Opening it waits for the reader.
            held.add(Disk.unchecked(() -> Files.newOutputStream(pipe)));
            children.addAll(working(ProcessHandle.current().descendants(), endless));
          }
          return new LocalProcessRunner().run(command);
        };
    assertThat(space.refusal()).contains("wrong.cpp failed");
    assertThat(children).hasSizeGreaterThan(1);
    while (!working(ProcessHandle.allProcesses(), endless).isEmpty()) {
      Thread.sleep(20);
    }
    held.get(0).close();
    assertThat(space.logText()).doesNotContain(endless);
  }

  @ParameterizedTest
  @ValueSource(ints = 15)
  void anySequenceOfEditsGivesTheLibraryOfACleanBuild(int rounds) throws IOException {
    Workspace space = create("p");
    Random random = new Random(20);
    List<String> headers =
        List.of("first/value.h", "src/main/cuda/value.h", "src/main/cuda/sub/value.h");
    for (int round = 0; round < rounds; round++) {
      int number = random.nextInt(3);
      Path header = space.root.resolve(headers.get(random.nextInt(3)));
      String source = "sub/f" + random.nextInt(3);
      switch (random.nextInt(8)) {
        case 0 -> Disk.write(header, "#define VALUE " + number + "5\n");
        case 1 -> Files.deleteIfExists(header);
        case 2 ->
            editUnseen(space.root.resolve("second/value.h"), "#define VALUE " + number + "\n");
        case 3, 4 ->
            space.source(
                source + ".cpp",
                "#include \"value.h\"\n#ifndef N\n#define N 0\n#endif\nint "
                    + source.substring(4)
                    + "() { return VALUE + N + "
                    + number
                    + "; }");
        case 5 -> Files.deleteIfExists(space.root.resolve("src/main/cuda/" + source + ".cpp"));
        case 6 -> space.defines.put("N", List.of("1", "(1 + 1)", "(1 + 2)").get(number));
        default -> Disk.delete(space.root.resolve("target/cuda"));
      }
      byte[] incremental = Disk.bytes(space.build());
      Workspace clean = new Workspace(folder.resolve("clean" + round + "/p"));
      Disk.files(space.root, each -> !each.endsWith("target/cuda"))
          .forEach(
              file ->
                  Disk.write(clean.root.resolve(space.root.relativize(file)), Disk.bytes(file)));
      space.includes.forEach(
          include -> clean.includes.add(clean.root.resolve(include.getFileName())));
      clean.defines.putAll(space.defines);
      assertThat(clean.build()).as("round " + round).hasBinaryContent(incremental);
    }
  }

  @Test
  @Tag("slow")
  void soDoesALongerOne() throws IOException {
    anySequenceOfEditsGivesTheLibraryOfACleanBuild(40);
  }
}
