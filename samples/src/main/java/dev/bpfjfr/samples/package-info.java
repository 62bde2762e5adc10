/** An application to try the agent on. It does not depend on the agent. */
@NullMarked
package dev.bpfjfr.samples;

import org.jspecify.annotations.NullMarked;
