/** The messages as a byte stream, for a collector in another process. */
@NullMarked
package dev.bpfjfr.protocol.wire;

import org.jspecify.annotations.NullMarked;
