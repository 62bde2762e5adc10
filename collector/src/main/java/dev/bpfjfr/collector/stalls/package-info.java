/** The feature that records why each of the JVM's threads did not run. */
@NullMarked
package dev.bpfjfr.collector.stalls;

import org.jspecify.annotations.NullMarked;
