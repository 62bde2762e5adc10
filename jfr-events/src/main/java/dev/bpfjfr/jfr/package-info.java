/** Turns records into JFR events that carry the kernel's timestamp and the thread that caused them. */
@NullMarked
package dev.bpfjfr.jfr;

import org.jspecify.annotations.NullMarked;
