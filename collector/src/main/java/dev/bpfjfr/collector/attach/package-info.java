/** The privileged side of {@code attach}: the collector in a process of its own. It trusts nothing that the JVM sends. */
@NullMarked
package dev.bpfjfr.collector.attach;

import org.jspecify.annotations.NullMarked;
