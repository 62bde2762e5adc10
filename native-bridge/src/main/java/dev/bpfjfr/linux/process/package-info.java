/** Other processes, and talking to them. */
@NullMarked
package dev.bpfjfr.linux.process;

import org.jspecify.annotations.NullMarked;
