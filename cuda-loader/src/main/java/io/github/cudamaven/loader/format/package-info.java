/**
 * The stored format: the names, paths and fields in natives jars and main jars. The plugin writes
 * it and the loader reads it. The format is stable, but these classes are not a public API.
 */
package io.github.cudamaven.loader.format;
