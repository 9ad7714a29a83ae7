/** Facts about NVIDIA's drivers and libraries, which the plugin shares; not a public API. */
package io.github.cudamaven.loader.nvidia;
