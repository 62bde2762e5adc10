/** {@code method=}: instruments methods, and splits each slow call into running, queueing and sleeping. */
@NullMarked
package dev.bpfjfr.agent.jvm.methods;

import org.jspecify.annotations.NullMarked;
