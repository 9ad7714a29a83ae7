/** Spells compile and link steps for each host toolchain and device compiler. */
package io.github.cudamaven.core.compiler;
