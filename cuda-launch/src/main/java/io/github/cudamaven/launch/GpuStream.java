package io.github.cudamaven.launch;

/** A queue of launches and copies, which run in order. {@link Grid#on} puts a launch on it. */
public final class GpuStream implements AutoCloseable {
  final Context context;
  final Resource resource;

  GpuStream(Context context) {
    this.context = context;
    // With no flag, the default stream waits for it, and so toArray() sees its results.
    resource =
        context.resource.child(
            "The stream",
            () -> context.get("Creating a stream", "cuStreamCreate", 0),
            handle -> context.status("cuStreamDestroy_v2", handle));
  }

  GpuStream(Context context, long handle) {
    this.context = context;
    resource = context.resource.child("The stream", () -> handle, unused -> {});
  }

  /** Returns the {@code CUstream}, which is also a {@code cudaStream_t}, for other CUDA code. */
  public long handle() {
    resource.checkOpen();
    return resource.handle;
  }

  /** Waits for its work. */
  public void synchronize() {
    resource.use(
        handle ->
            context.check(context.status("cuStreamSynchronize", handle), "Waiting for a stream"));
  }

  /** Returns an event that happens when the work so far has finished. */
  public GpuEvent record() {
    GpuEvent event = new GpuEvent(context);
    try {
      resource.use(
          stream -> event.resource.use(handle -> context.call("cuEventRecord", handle, stream)));
    } catch (RuntimeException e) {
      event.close();
      throw e;
    }
    return event;
  }

  /** Makes later work on this stream wait for an event. The calling thread does not wait. */
  public void waitFor(GpuEvent event) {
    resource.use(
        stream ->
            event.resource.use(handle -> context.call("cuStreamWaitEvent", stream, handle, 0)));
  }

  /**
   * Destroys it without waiting; its work still finishes. A wrapped stream is only marked as
   * closed, and for the default stream it does nothing.
   */
  @Override
  public void close() {
    if (resource.handle != 0) {
      resource.close();
    }
  }

  @Override
  public String toString() {
    return "A stream of GPU " + context.index;
  }
}
