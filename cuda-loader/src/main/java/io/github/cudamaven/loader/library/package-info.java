/**
 * Reads ELF and PE files for the loader and the plugin, and renames libraries; not a public API.
 */
package io.github.cudamaven.loader.library;
