/** The entry points that a build tool calls. They put the other packages together. */
package io.github.cudamaven.core.goal;
