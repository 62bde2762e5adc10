/** One provider for each kind of probe. */
@NullMarked
package dev.bpfjfr.linux.probe;

import org.jspecify.annotations.NullMarked;
