/** Opening and loading BPF objects, through libbpf. */
@NullMarked
package dev.bpfjfr.linux.libbpf;

import org.jspecify.annotations.NullMarked;
