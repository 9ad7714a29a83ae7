package io.github.cudamaven.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.process.LocalProcessRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The bounds on cores and on the cache's size. */
class BudgetsTest {
  @TempDir Path folder;

  @Test
  void memoryBoundsTheJobs() {
    assertThat(CoreBudget.limit(64, 4L << 30, "MemAvailable:   99000000 kB")).isEqualTo(4);
    assertThat(CoreBudget.limit(64, 99L << 30, "MemAvailable:   2200000 kB")).isEqualTo(2);
    assertThat(CoreBudget.limit(2, 1 << 20, "")).isEqualTo(1);
  }

  @Test
  void aHeavyFileGetsTheSpareCoresAndEqualFilesOneEach() {
    CoreBudget budget = new CoreBudget();
    budget.announce(55);
    assertThat(budget.acquire(8, 54, 6)).isEqualTo(6);
    assertThat(budget.acquire(8, 1, 6)).isEqualTo(2);
    budget.release(8);
    budget.announce(20 * 5);
    assertThat(budget.acquire(8, 5, 6)).isEqualTo(1);
  }

  @Test
  void modulesBuiltAtOnceShareOneBudget() {
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    CountDownLatch twoStarted = new CountDownLatch(2);
    List<Workspace> modules =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    Workspace.withLibrary(folder.resolve("m" + i), "" + i)
                        .source("a.cpp", "int a = " + i + ";"))
            .toList();
    modules.forEach(
        module ->
            module.runner =
                command -> {
                  int weight = command.arguments().contains("-c") ? 1 : 0;
                  most.accumulateAndGet(running.addAndGet(weight), Math::max);
                  try {
                    if (weight == 1) {
                      twoStarted.countDown();
                      twoStarted.await();
                    }
                    return new LocalProcessRunner().run(command);
                  } catch (InterruptedException e) {
                    throw new CancellationException();
                  } finally {
                    running.addAndGet(-weight);
                  }
                });
    modules.forEach(module -> module.runState = modules.get(0).runState);
    Parallel.map(modules, 3, Workspace::build);
    assertThat(most).hasValue(2);
  }

  @Test
  void theLeastRecentlyUsedEntriesGoFirst() {
    ObjectCache cache = new ObjectCache(folder, 25_000, (level, message) -> {});
    byte[] noise = new byte[10_000];
    new Random(1).nextBytes(noise);
    List<Path> output = List.of(Disk.write(folder.resolve("o"), noise));
    List<String> hashes = List.of(Hashes.of(noise));
    for (String key : List.of("a", "b", "c")) {
      cache.store(
          key, new ObjectCache.Entry(hashes.get(0), Dependencies.NONE, hashes, "", 1), output);
      assertThat(
              Disk.files(folder.resolve("objects/" + key))
                  .get(0)
                  .toFile()
                  .setLastModified(1000L * key.charAt(0)))
          .isTrue();
    }
    assertThat(cache.restore("a", output, entry -> true, () -> hashes)).isPresent();
    cache.trim();
    assertThat(Disk.children(folder.resolve("objects")).stream().map(Disk::name))
        .containsExactly("a", "c", "sizes");
    cache.store(
        "d", new ObjectCache.Entry(hashes.get(0), Dependencies.NONE, hashes, "", 1), output);
    cache.trim();
    assertThat(Disk.children(folder.resolve("objects")).stream().map(Disk::name))
        .containsExactly("a", "d", "sizes");
  }
}
