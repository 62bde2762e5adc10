/** Arithmetic on intervals of time. */
@NullMarked
package dev.bpfjfr.analysis.interval;

import org.jspecify.annotations.NullMarked;
