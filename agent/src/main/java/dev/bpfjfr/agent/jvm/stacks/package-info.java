/** Takes a thread's Java stack while it is stalled, and adds it to the stall's event. */
@NullMarked
package dev.bpfjfr.agent.jvm.stacks;

import org.jspecify.annotations.NullMarked;
