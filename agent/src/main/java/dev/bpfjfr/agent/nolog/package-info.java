/** Stands in for {@code java.util.logging} inside the private copy of JNA. The build rewrites its references. */
@NullMarked
package dev.bpfjfr.agent.nolog;

import org.jspecify.annotations.NullMarked;
