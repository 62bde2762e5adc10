/** What {@code doctor} and {@code list} try out on the kernel. */
@NullMarked
package dev.bpfjfr.collector.checks;

import org.jspecify.annotations.NullMarked;
