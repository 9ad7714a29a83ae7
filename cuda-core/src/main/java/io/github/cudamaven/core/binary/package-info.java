/** Reads facts from ELF, PE, Mach-O and fatbin bytes, with no toolkit and in bounded memory. */
package io.github.cudamaven.core.binary;
