/** What Java 8 lacks; not a public API. */
package io.github.cudamaven.loader.internal;
