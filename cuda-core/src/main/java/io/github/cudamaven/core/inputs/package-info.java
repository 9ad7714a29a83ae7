/**
 * Says what a tool read and where it searched, and whether any of that has changed. The rebuild
 * checks, the cache and the release record all use it.
 */
package io.github.cudamaven.core.inputs;
