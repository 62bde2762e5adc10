/** Reads BTF, the type information of the kernel and of BPF programs. */
@NullMarked
package dev.bpfjfr.linux.btf;

import org.jspecify.annotations.NullMarked;
