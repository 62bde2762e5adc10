/** Follows virtual threads from carrier to carrier, and through their waits. */
@NullMarked
package dev.bpfjfr.agent.jvm.virtual;

import org.jspecify.annotations.NullMarked;
