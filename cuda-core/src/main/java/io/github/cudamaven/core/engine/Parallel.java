package io.github.cudamaven.core.engine;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs tasks side by side. The first failure interrupts the rest, and is thrown once they have
 * ended.
 */
public final class Parallel {
  private static final int MANY = 50;

  private Parallel() {}

  /** For short checks that start no program. With few of them, threads cost more than they save. */
  public static <T> void forEachIfMany(Collection<T> items, Consumer<T> check) {
    if (items.size() < MANY) {
      items.forEach(check);
    } else {
      map(
          List.copyOf(items),
          Runtime.getRuntime().availableProcessors(),
          item -> {
            check.accept(item);
            return item;
          });
    }
  }

  public static <T, R> List<R> map(List<T> items, int threads, Function<T, R> task) {
    if (items.size() <= 1) {
      return items.stream().map(task).toList();
    }
    ExecutorService pool = Executors.newFixedThreadPool(Math.min(threads, items.size()));
    try {
      ExecutorCompletionService<R> service = new ExecutorCompletionService<>(pool);
      List<Future<R>> futures =
          items.stream().map(item -> service.submit(() -> task.apply(item))).toList();
      for (int i = 0; i < items.size(); i++) {
        await(service.take());
      }
      return futures.stream().map(Parallel::await).toList();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } finally {
      stop(pool);
    }
  }

  /** Runs both at once. The second is given a means to wait for the result of the first. */
  public static <R> R alongside(Supplier<R> first, Consumer<Supplier<R>> second) {
    FutureTask<R> task = new FutureTask<>(first::get);
    List<Runnable> both =
        List.of(
            () -> {
              task.run();
              await(task);
            },
            () -> second.accept(() -> await(task)));
    map(
        both,
        2,
        each -> {
          each.run();
          return each;
        });
    return await(task);
  }

  private static <R> R await(Future<R> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /** Starts a task now. The result waits for it, and throws what it threw. */
  public static <R> Supplier<R> start(Supplier<R> task) {
    FutureTask<R> result = new FutureTask<>(task::get);
    inBackground(result);
    return () -> await(result);
  }

  /** A new thread, unlike a pool's, shares the observations of the one that starts it. */
  static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "cuda-background");
    thread.setDaemon(true);
    thread.start();
  }

  /** Interrupts the tasks, and waits for them. */
  public static void stop(ExecutorService pool) {
    pool.shutdownNow();
    boolean interrupted = Thread.interrupted();
    try {
      pool.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
