package io.github.cudamaven.core.inputs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Options and dependency files in the spellings of tools that the tests cannot run. */
class ToolOutputTest {
  @TempDir Path folder;

  @Test
  void msvcOptionsGiveTheirFoldersAndNoOthers() {
    OptionWords words =
        new OptionWords(
            List.of(
                "-LIBPATH:C:/x",
                "/libpath:vendor",
                "/IMPLIB:target/x.lib",
                "/INCREMENTAL:NO",
                "/Iinc",
                "/I",
                "C:/sdk"),
            folder);
    assertThat(words.libraryFolders()).containsExactly("C:/x", "vendor");
    assertThat(words.includeFolders()).containsExactly("inc", "C:/sdk");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x.so: \\\n  a b.a \\\n  c.ld\n\na b.a:\n",
        "x.so: \\\n a\\ b.a \\\n c.ld\n\na\\ b.a:\n",
        "x.so: a\\ b.a c.ld\n\na\\ b.a:\n"
      })
  void theDependencyFilesOfLdLldAndMoldAreRead(String text) {
    assertThat(Depfile.linker(text, folder)).containsExactly("a b.a", "c.ld");
  }
}
