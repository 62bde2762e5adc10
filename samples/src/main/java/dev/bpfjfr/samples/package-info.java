/** An application to try the agent on. It knows nothing of the agent. */
@NullMarked
package dev.bpfjfr.samples;

import org.jspecify.annotations.NullMarked;
