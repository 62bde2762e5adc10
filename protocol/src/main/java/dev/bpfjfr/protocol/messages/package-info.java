/** What the collector and the traced JVM tell each other, as Java interfaces. */
@NullMarked
package dev.bpfjfr.protocol.messages;

import org.jspecify.annotations.NullMarked;
