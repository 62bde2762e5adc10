/** Stacks with weights, for the flame graph and for folded stacks. */
@NullMarked
package dev.bpfjfr.analysis.profile;

import org.jspecify.annotations.NullMarked;
