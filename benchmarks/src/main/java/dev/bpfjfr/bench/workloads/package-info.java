/** What the benchmarks run, each in a JVM of its own. */
@NullMarked
package dev.bpfjfr.bench.workloads;

import org.jspecify.annotations.NullMarked;
