/** What the bytes of a record mean. */
@NullMarked
package dev.bpfjfr.protocol.layout;

import org.jspecify.annotations.NullMarked;
