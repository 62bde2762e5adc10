/** The feature that tracks every BPF program on the host. */
@NullMarked
package dev.bpfjfr.agent.programs;

import org.jspecify.annotations.NullMarked;
