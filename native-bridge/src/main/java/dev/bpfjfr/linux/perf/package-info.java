/** perf_event_open(2): counters, rings and side-band records. */
@NullMarked
package dev.bpfjfr.linux.perf;

import org.jspecify.annotations.NullMarked;
