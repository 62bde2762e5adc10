/** Reads recordings, on JMC core. It knows the events by their names alone, and nothing of the agent. */
@NullMarked
package dev.bpfjfr.jmc;

import org.jspecify.annotations.NullMarked;
