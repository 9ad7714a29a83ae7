/** Options, errors, logging, files and the host. */
package io.github.cudamaven.core.base;
