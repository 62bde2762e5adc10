/** The JVM's half of kernel stalls: takes a thread's Java stack while it is stalled, and adds it to the event. */
@NullMarked
package dev.bpfjfr.agent.stacks;

import org.jspecify.annotations.NullMarked;
