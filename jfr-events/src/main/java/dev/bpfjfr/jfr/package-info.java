/** Turns records into JFR events, at the kernel's time and on the thread that caused them. */
@NullMarked
package dev.bpfjfr.jfr;

import org.jspecify.annotations.NullMarked;
