/** The kernel's clocks. */
@NullMarked
package dev.bpfjfr.linux.time;

import org.jspecify.annotations.NullMarked;
