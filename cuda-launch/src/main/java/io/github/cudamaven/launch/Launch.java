package io.github.cudamaven.launch;

import io.github.cudamaven.loader.internal.Nullable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * For generated code: the arguments of one launch. It belongs to one thread until it is closed, and
 * is then reused to save allocations.
 */
public final class Launch extends ValueBuffer implements AutoCloseable {
  private final Kernel kernel;
  private final MemorySegment pointers;
  private final MemorySegment function = Driver.function("cuLaunchKernel");
  private final long[] shape = new long[7];
  private final List<Resource> held = new ArrayList<>();
  private final IntSupplier call = this::call;
  private long stream;

  Launch(Gpu gpu, Kernel kernel, int[] offsets, Arena arena) {
    super(gpu, arena.allocate(offsets[offsets.length - 1], 16));
    this.kernel = kernel;
    // The driver takes each argument through a pointer, and knows where the kernel wants it.
    pointers = arena.allocate(ValueLayout.JAVA_LONG, offsets.length);
    for (int i = 0; i < offsets.length; i++) {
      pointers.setAtIndex(ValueLayout.JAVA_LONG, i, memory.address() + offsets[i]);
    }
  }

  void hold(Resource resource) {
    resource.acquire();
    held.add(resource);
  }

  @Override
  public void putPointer(long at, @Nullable DeviceArray<?> array) {
    if (array != null) {
      hold(array.region.resource());
    }
    super.putPointer(at, array);
  }

  /** Queues the kernel, and returns without waiting for it. */
  public void run(Grid grid) {
    grid.resolve(shape, kernel.maxThreads, kernel.name);
    GpuStream on = grid.stream;
    if (on != null) {
      gpu.context.checkOwns(on.context, on);
      hold(on.resource);
    }
    if (shape[0] == 0 || shape[1] == 0 || shape[2] == 0) {
      return;
    }
    stream = on == null ? 0 : on.resource.handle;
    kernel.allowShared(grid.sharedBytes);
    int status = gpu.context.run(call);
    if (status != 0) {
      throw gpu.context.error(status, "Launching " + kernel.name, "The grid has " + grid + ".");
    }
    gpu.context.lastKernel = kernel.name;
  }

  private int call() {
    return Driver.launch(function, kernel.handle, shape, stream, pointers.address());
  }

  @Override
  public void close() {
    while (!held.isEmpty()) {
      held.removeLast().release();
    }
    kernel.keep(this);
  }
}
