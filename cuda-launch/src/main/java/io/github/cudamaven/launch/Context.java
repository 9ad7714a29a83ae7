package io.github.cudamaven.launch;

import io.github.cudamaven.loader.internal.Nullable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;

/**
 * A device's primary context. It is current only during each call, so that the thread's own context
 * stays as other CUDA code has set it.
 */
final class Context {
  // After one of these errors in a kernel, every later call fails with it too.
  private static final Set<Integer> KERNEL_FAULTS =
      Set.of(700, 702, 710, 714, 715, 716, 717, 718, 719);
  private static final long POPPED = Arena.global().allocate(ValueLayout.JAVA_LONG).address();

  final int index;
  final int device;
  final Resource resource;

  @Nullable String lastKernel;

  private final MemorySegment push = Driver.function("cuCtxPushCurrent_v2");
  private final MemorySegment pop = Driver.function("cuCtxPopCurrent_v2");
  private volatile int reported;

  Context(int index) {
    this.index = index;
    int found = (int) Driver.result(out -> Driver.check("cuDeviceGet", out, index));
    device = found;
    MemorySegment release = Driver.function("cuDevicePrimaryCtxRelease_v2");
    resource =
        new Resource(
            "GPU " + index,
            Driver.result(out -> Driver.check("cuDevicePrimaryCtxRetain", out, found)),
            handle -> Driver.call(release, found));
  }

  /** Returns the status of a call. The caller has acquired this context, or one of its children. */
  int run(IntSupplier call) {
    return Thread.currentThread().isVirtual() ? pinned(call) : current(call);
  }

  private int pinned(IntSupplier call) {
    return Carrier.pinned(() -> current(call));
  }

  private int current(IntSupplier call) {
    int status = Driver.call(push, resource.handle);
    if (status != 0) {
      return status;
    }
    try {
      return call.getAsInt();
    } finally {
      Driver.call(pop, POPPED);
    }
  }

  int status(String name, long... arguments) {
    MemorySegment function = Driver.function(name);
    return run(() -> Driver.call(function, arguments));
  }

  void call(String name, long... arguments) {
    check(status(name, arguments), name);
  }

  /** Calls a function whose first argument takes the result. {@code what} is for the error. */
  long get(String what, String name, long... arguments) {
    return Driver.result(
        out ->
            check(
                status(
                    name,
                    LongStream.concat(LongStream.of(out), LongStream.of(arguments)).toArray()),
                what));
  }

  /** From pageable memory, it may return before the last bytes are on the GPU. */
  void copy(MemorySegment host, long device, boolean toDevice) {
    MemorySegment function = Driver.function(toDevice ? "cuMemcpyHtoD_v2" : "cuMemcpyDtoH_v2");
    check(
        run(() -> Driver.copy(function, host, device, toDevice)),
        toDevice ? "A copy to the GPU" : "A copy from the GPU");
  }

  /** Frees what running kernels may still use. It does not throw an error a second time. */
  void freeWhenIdle(String name, long handle) {
    int waited = status("cuCtxSynchronize");
    int freed = status(name, handle);
    int status = waited != 0 ? waited : freed;
    if (status != reported) {
      check(status, "Waiting for the GPU");
    }
  }

  void check(int status, String what) {
    if (status != 0) {
      throw error(status, what, "");
    }
  }

  GpuException error(int status, String what, String more) {
    reported = status;
    String kernel = lastKernel;
    if (kernel == null || !KERNEL_FAULTS.contains(status)) {
      return Driver.error(status, what + " failed", more);
    }
    return Driver.error(
        status,
        what + " failed",
        "The last kernel that was launched is "
            + kernel
            + ", but the fault may be an earlier one's. Run under compute-sanitizer to find it.");
  }

  /** Each device has one primary context, so two Gpu objects for it can share everything. */
  void checkOwns(Context owner, Object what) {
    if (owner.device != device) {
      throw new IllegalArgumentException(what + " cannot be used on GPU " + index);
    }
  }
}
