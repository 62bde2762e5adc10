/** The state and the time totals of the JVM's threads. */
@NullMarked
package dev.bpfjfr.protocol.threads;

import org.jspecify.annotations.NullMarked;
