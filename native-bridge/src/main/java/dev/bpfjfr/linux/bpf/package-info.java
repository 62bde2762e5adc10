/** bpf(2) and the BPF ring buffer, without libbpf. */
@NullMarked
package dev.bpfjfr.linux.bpf;

import org.jspecify.annotations.NullMarked;
