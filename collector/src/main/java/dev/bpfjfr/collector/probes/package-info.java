/** The feature that records a probe with the agent's own programs. */
@NullMarked
package dev.bpfjfr.collector.probes;

import org.jspecify.annotations.NullMarked;
