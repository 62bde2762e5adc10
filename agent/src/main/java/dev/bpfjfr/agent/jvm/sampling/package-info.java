/** What stands in for the kernel's side while BPF is refused. It reads /proc, and needs no native library. */
@NullMarked
package dev.bpfjfr.agent.jvm.sampling;

import org.jspecify.annotations.NullMarked;
