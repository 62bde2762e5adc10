/** All uses of JDK internals, each guarded by a run-time check. No other package of this module uses JNA. */
@NullMarked
package dev.bpfjfr.jfr.hotspot;

import org.jspecify.annotations.NullMarked;
