package io.github.cudamaven.core.inputs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Words that look something up, which macros put together so that no text shows them. */
class JoinedWordsTest {
  private static final String JOIN = "#define J2(a, b) a ## b\n#define J(a, b) J2(a, b)\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFileAppearsThatIsAskedForInPartsFromASourceAHeaderAndAnOption(boolean cmake) {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .source("parts.h", JOIN + "#define START J(_, J(_, h))\n")
            .returning(
                "#include \"parts.h\"\n#if J(START, J(MIDDLE, clude))(\"opt.h\")\n"
                    + "#define D 2\n#else\n#define D 1\n#endif",
                "D");
    space.compilerOptions.add("-DMIDDLE=as_in");
    if (cmake) {
      space.withCmake("");
    }
    assertThat(space.buildAndRun()).isEqualTo("cpu 1");
    assertThat(space.source("opt.h", "").buildAndRun()).isEqualTo("cpu 2");
  }

  @Test
  void aSourceThatJoinsTheTimeIsCompiledInEveryBuild() {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .returning(JOIN, "sizeof(J(J(__, T), J(J(I, M), J(E, __))))");
    space.build();
    assertThat(space.buildAndRun()).isEqualTo("cpu 9");
    assertThat(space.logText()).contains("jni.cpp (its inputs were not all known)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\".i\" S(nc) S(b) \"in", "\".inc\\142in"})
  void aFileThatClangEmbedsByAJoinedWordChanges(String word) {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "0")
            .source("blob.bin", "1")
            .returning(
                "#define S(x) #x\nasm(\".section .rodata\\nblob: \" "
                    + word
                    + " \\\"blob.bin\\\"\\n.text\");\n"
                    + "extern __attribute__((visibility(\"hidden\"))) const char blob[];",
                "blob[0] - '0'");
    space.hostCompiler = Installed.program("clang++").toString();
    assertThat(space.buildAndRun()).isEqualTo("cpu 1");
    assertThat(space.source("blob.bin", "2").buildAndRun()).isEqualTo("cpu 2");
  }

  @Test
  void everyWayOfCuttingAWordIsFound() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      String word = List.of("__DATE__", "__TIMESTAMP__", "__has_include").get(round % 3);
      String macros = "";
      String call = "";
      for (int start = 0, end; start < word.length(); start = end) {
        end = Math.min(word.length(), start + 1 + random.nextInt(5));
        String part = word.substring(start, end);
        if (random.nextBoolean()) {
          macros += "# define PART" + start + "(x) /* why */ " + part + "\r\n";
          part = "PART" + start + "()";
        }
        call = call.isEmpty() ? part : "J(" + call + ",\t" + part + " )";
      }
      String use = (word.contains("has") ? "#elif " : "c = '\"'; s = R\"(//)\" ") + call;
      List<String> lists = new ArrayList<>(Fragments.in(macros));
      lists.addAll(Fragments.in(use));
      assertThat(Fragments.makeAWord(lists, false)).as(macros + use).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "auto x = tensor(_, _, k); gemm(D, A, T, E);",
        "#define F(_, D, A, T, E) g(_, D, A, T, E)",
        "f(_ + D, A * T, E); // J(__DA, TE__)",
        "#include <__has_/include>\n#define N(name) __has_##name",
        "printf(\"done.\", x.i, n, c, b, in);"
      })
  void ordinaryCodeMakesNoWord(String code) {
    assertThat(Fragments.makeAWord(Fragments.in(code), true)).isFalse();
  }

  @Test
  void anyTextCanBeRead() {
    Random random = new Random(2);
    List<String> tokens =
        List.of("\"", "R\"", "\\", "'", "(", ")", "#if", "/*", "//", ".", "\n", "x");
    for (int round = 0; round < 3000; round++) {
      String text = random.ints(6, 0, tokens.size()).mapToObj(tokens::get).collect(joining());
      assertThat(Fragments.makeAWord(Fragments.in(text), true)).as(text).isFalse();
    }
  }
}
