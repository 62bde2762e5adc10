/** Runs objects that were written for perf's former BPF loader, which libbpf 1.x refuses. */
@NullMarked
package dev.bpfjfr.linux.perfstyle;

import org.jspecify.annotations.NullMarked;
