/** The collector's half of kernel stalls: why each of the JVM's threads did not run. */
@NullMarked
package dev.bpfjfr.agent.stalls;

import org.jspecify.annotations.NullMarked;
