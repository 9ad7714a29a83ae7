/**
 * Runs CUDA kernels from Java. Start at {@link io.github.cudamaven.launch.Gpu}.
 *
 * <p>Threads may share every object but a {@link io.github.cudamaven.launch.Launch} or a {@link
 * io.github.cudamaven.launch.ValueBuffer}. Work on the same memory is ordered only by its streams.
 *
 * <p>One thread may close what another is using. The call in progress keeps it alive and frees it
 * afterwards, so {@code close} may return first; later use throws. That does not cover an address,
 * a handle or a segment that you have taken from it: do not close it while those are in use.
 *
 * <p>Virtual threads may call everything but {@link io.github.cudamaven.launch.Gpu#makeCurrent}.
 * One that waits for the GPU blocks its carrier thread.
 */
package io.github.cudamaven.launch;
