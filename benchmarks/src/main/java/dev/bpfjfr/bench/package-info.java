/** Measures the packaged agent side by side with comparable tools. */
@NullMarked
package dev.bpfjfr.bench;

import org.jspecify.annotations.NullMarked;
