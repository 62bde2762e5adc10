/** The JVM's side of {@code attach}: lets a collector in another process serve this JVM for a while. */
@NullMarked
package dev.bpfjfr.agent.jvm.attach;

import org.jspecify.annotations.NullMarked;
