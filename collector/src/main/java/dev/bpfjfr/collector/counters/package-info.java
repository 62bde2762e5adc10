/** The feature that reports the JVM's counters each second. */
@NullMarked
package dev.bpfjfr.collector.counters;

import org.jspecify.annotations.NullMarked;
