package io.github.cudamaven.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.cudamaven.core.base.CudaException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ParallelTest {
  private static String waitFor(CountDownLatch latch) {
    try {
      latch.await();
      return "released";
    } catch (InterruptedException e) {
      return "interrupted";
    }
  }

  @Test
  void theSecondTaskStartsBeforeTheFirstEndsAndGetsItsResult() {
    CountDownLatch started = new CountDownLatch(1);
    List<String> seen = new ArrayList<>();
    String result =
        Parallel.alongside(
            () -> waitFor(started),
            first -> {
              started.countDown();
              seen.add(first.get());
            });
    assertThat(seen).containsExactly("released").containsExactly(result);
  }

  @Test
  void aFailureInterruptsTheOtherTaskAndIsThrownOnceThatHasEnded() {
    CountDownLatch started = new CountDownLatch(1);
    CudaException failure = new CudaException("no");
    List<String> seen = new ArrayList<>();
    assertThatThrownBy(
            () ->
                Parallel.alongside(
                    () -> {
                      waitFor(started);
                      throw failure;
                    },
                    first -> {
                      started.countDown();
                      seen.add(waitFor(new CountDownLatch(1)));
                    }))
        .isSameAs(failure);
    assertThat(seen).containsExactly("interrupted");
  }
}
