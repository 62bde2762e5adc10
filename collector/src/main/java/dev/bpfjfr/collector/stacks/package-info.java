/** Passes the stacks that {@code bpfjfr.h} copies on to the JVM. The collector does not look at their bytes. */
@NullMarked
package dev.bpfjfr.collector.stacks;

import org.jspecify.annotations.NullMarked;
