/** All that passes between the collector and the emitter, and its form as a byte stream. */
@NullMarked
package dev.bpfjfr.agent.seam;

import org.jspecify.annotations.NullMarked;
