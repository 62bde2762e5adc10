/** What a process may read about itself in /proc and /sys, with no privilege and no native call. */
@NullMarked
package dev.bpfjfr.linux.proc;

import org.jspecify.annotations.NullMarked;
