/** Reads the kernel's table of waits, which the collector and the JVM both map. */
@NullMarked
package dev.bpfjfr.protocol.waits;

import org.jspecify.annotations.NullMarked;
