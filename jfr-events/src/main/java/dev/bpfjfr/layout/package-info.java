/** What the bytes of a record mean. Both halves of the agent use this; it knows neither JFR nor the kernel. */
@NullMarked
package dev.bpfjfr.layout;

import org.jspecify.annotations.NullMarked;
