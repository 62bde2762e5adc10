/** Linux, in Java: what every part of the bridge shares. */
@NullMarked
package dev.bpfjfr.linux;

import org.jspecify.annotations.NullMarked;
