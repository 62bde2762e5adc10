/** What the analysis keeps of a recording: threads' intervals, and totals. */
@NullMarked
package dev.bpfjfr.analysis.model;

import org.jspecify.annotations.NullMarked;
