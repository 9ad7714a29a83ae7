/** Builds libraries by calling nvcc and the host compiler directly. */
package io.github.cudamaven.core.direct;
