/** Turns a copy of a thread's stack into Java frames, by HotSpot's own description of its structures. Nothing here touches
 * memory but through {@link dev.bpfjfr.jfr.hotspot.unwind.Memory}, and whatever does not add up is refused. */
@NullMarked
package dev.bpfjfr.jfr.hotspot.unwind;

import org.jspecify.annotations.NullMarked;
