/** Copies of threads' stacks, which the kernel makes and the JVM unwinds. */
@NullMarked
package dev.bpfjfr.protocol.stacks;

import org.jspecify.annotations.NullMarked;
