/** What the analysis is fed: one event at a time, as plain values. */
@NullMarked
package dev.bpfjfr.analysis.event;

import org.jspecify.annotations.NullMarked;
