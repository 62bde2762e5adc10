/** The half in the JVM: turns what the collector sends into a recording. It needs no privilege. */
@NullMarked
package dev.bpfjfr.agent.emitter;

import org.jspecify.annotations.NullMarked;
