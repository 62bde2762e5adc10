/** Starts the agent, and connects the JVM's side with a collector in the same process. */
@NullMarked
package dev.bpfjfr.agent;

import org.jspecify.annotations.NullMarked;
