package io.github.cudamaven.core.inputs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a part of a word stands decides whether it can be joined. */
class FragmentsTest {
  @ParameterizedTest
  @ValueSource(strings = {"#define UNUSED(x) auto _ = x\ng(DATE);", "printf(\"__ TIME __\");"})
  void aPartBesideAnOperatorOrInAStringIsNotJoined(String code) {
    assertThat(Fragments.makeAWord(Fragments.in(code), true)).isFalse();
  }

  @Test
  void aNameThatEndsInRStartsNoRawString() {
    String code = "printf(\"%\" PRIxPTR\"\\n\", p); f(1 + J(__DA, TE__) + 1);";
    assertThat(Fragments.makeAWord(Fragments.in(code), false)).isTrue();
  }
}
