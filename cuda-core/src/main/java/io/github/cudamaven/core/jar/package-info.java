/** Writes and reads natives jars, and the main jar's description of them. */
package io.github.cudamaven.core.jar;
