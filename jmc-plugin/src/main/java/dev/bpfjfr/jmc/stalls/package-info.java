/** The stalls of a recording, and the JVM pauses that they stretched. */
@NullMarked
package dev.bpfjfr.jmc.stalls;

import org.jspecify.annotations.NullMarked;
