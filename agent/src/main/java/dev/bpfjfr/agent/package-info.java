/** Starts the agent and joins its two halves. */
@NullMarked
package dev.bpfjfr.agent;

import org.jspecify.annotations.NullMarked;
