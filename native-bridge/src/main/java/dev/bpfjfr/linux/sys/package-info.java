/** System calls and native libraries. The only package of this module that sees JNA. */
@NullMarked
package dev.bpfjfr.linux.sys;

import org.jspecify.annotations.NullMarked;
