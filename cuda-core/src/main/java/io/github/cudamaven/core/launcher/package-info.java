/** Takes the compiles that another build tool starts, and has the engine do them. */
package io.github.cudamaven.core.launcher;
