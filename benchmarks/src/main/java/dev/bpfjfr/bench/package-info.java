/** Measures the packaged agent side by side with its peers. */
@NullMarked
package dev.bpfjfr.bench;

import org.jspecify.annotations.NullMarked;
