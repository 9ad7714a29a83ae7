/** Puts the other packages together into the build of one module. */
package io.github.cudamaven.core.goal;
