package io.github.cudamaven.launch;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Page-locked host memory. Copies to and from it are the fastest, and can run on a stream. */
public final class PinnedMemory implements AutoCloseable {
  final Context context;
  final Resource resource;

  private final MemorySegment segment;
  private final boolean owns;

  private PinnedMemory(Context context, Resource resource, MemorySegment segment, boolean owns) {
    this.context = context;
    this.resource = resource;
    this.segment = segment;
    this.owns = owns;
  }

  static PinnedMemory allocate(Context context, long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("Pinned memory cannot have " + bytes + " bytes");
    }
    // Closing the arena makes every later access through a segment fail.
    Arena arena = Arena.ofShared();
    Resource resource = allocate(context, bytes, arena::close);
    MemorySegment segment =
        MemorySegment.ofAddress(resource.handle).reinterpret(bytes, arena, null);
    return new PinnedMemory(context, resource, segment, true);
  }

  static Resource allocate(Context context, long bytes, Runnable beforeFree) {
    return context.resource.child(
        "The pinned memory",
        () -> context.get("Pinning " + bytes + " bytes", "cuMemHostAlloc", Math.max(1, bytes), 0),
        address -> {
          beforeFree.run();
          context.freeWhenIdle("cuMemFreeHost", address);
        });
  }

  /**
   * Returns the memory, which any thread can read and write. Its first content is undefined. Do not
   * close this or its {@link Gpu} while a copy or another native call uses the segment.
   */
  public MemorySegment segment() {
    resource.checkOpen();
    return segment;
  }

  /** Returns its size in bytes. */
  public long byteSize() {
    return segment.byteSize();
  }

  long address() {
    return segment.address();
  }

  /** Returns a view of some bytes. It needs no closing, and ends with this memory. */
  public PinnedMemory slice(long offset, long bytes) {
    return new PinnedMemory(context, resource, segment().asSlice(offset, bytes), false);
  }

  /** Waits for the GPU's work, and frees the memory. For a slice it does nothing. */
  @Override
  public void close() {
    if (owns) {
      resource.close();
    }
  }

  @Override
  public String toString() {
    return byteSize() + " pinned bytes of GPU " + context.index;
  }
}
