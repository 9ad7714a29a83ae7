/** The goals. Each declares its parameters, calls the core, and attaches what comes back. */
package io.github.cudamaven.plugin;
