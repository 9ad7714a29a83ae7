package io.github.cudamaven.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.loader.format.Fields;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Log forms of compilers that the tests cannot run; cuda-core's tests use NVRTC and PoCL. */
class KernelSourceTest {
  private final KernelSource source =
      new KernelSource(
          "",
          new Fields()
              .put("lines", 20)
              .put("runs", "1:0:1,5:1:10,9:0:6")
              .put("file.0", "main.cl")
              .put("file.1", "lib/a$b.h"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "<kernel>:6:3: error: bad|lib/a$b.h:11:3: error: bad",
        "C:\\Temp\\OCL1.cl:10:1: warning: w|main.cl:7:1: warning: w",
        "\"/tmp/OCL.cl\", line 5: error: e|\"lib/a$b.h\", line 10: error: e",
        "default_program(2): catastrophic error: e|main.cl(2): catastrophic error: e",
        "1:6:3: error: bad|lib/a$b.h:11:3: error: bad"
      })
  void mapsPositions(String log, String expected) {
    assertThat(source.mapLog(log + "\r\n")).isEqualTo(expected + "\r\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/usr/include/opencl-c.h:6:3: note: declared here",
        "<kernel>:99:3: error: beyond the text",
        "built at 12:10:05",
        "  call(6): x",
        "2 errors generated."
      })
  void leavesOtherLinesAlone(String log) {
    assertThat(source.mapLog(log)).isEqualTo(log);
  }
}
