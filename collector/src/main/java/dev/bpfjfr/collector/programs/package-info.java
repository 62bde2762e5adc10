/** The feature that tracks every BPF program on the host. */
@NullMarked
package dev.bpfjfr.collector.programs;

import org.jspecify.annotations.NullMarked;
