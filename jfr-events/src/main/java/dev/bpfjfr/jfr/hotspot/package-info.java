/** Every use of JDK internals, each behind a check. The only package of this module that sees JNA. */
@NullMarked
package dev.bpfjfr.jfr.hotspot;

import org.jspecify.annotations.NullMarked;
