/** System calls and native libraries. No other package of this module uses JNA. */
@NullMarked
package dev.bpfjfr.linux.sys;

import org.jspecify.annotations.NullMarked;
