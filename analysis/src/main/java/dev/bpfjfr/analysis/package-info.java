/** Reads recordings and says what they mean. It needs neither privileges nor Linux, and knows events by the catalogue. */
@NullMarked
package dev.bpfjfr.analysis;

import org.jspecify.annotations.NullMarked;
