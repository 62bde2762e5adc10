/** Stands in for {@code java.util.logging} inside the bundled libraries. The build rewrites their references. */
@NullMarked
package dev.bpfjfr.agent.nolog;

import org.jspecify.annotations.NullMarked;
