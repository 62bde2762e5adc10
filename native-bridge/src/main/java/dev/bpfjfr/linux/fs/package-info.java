/** Mounts and directories of the kernel's own file systems. */
@NullMarked
package dev.bpfjfr.linux.fs;

import org.jspecify.annotations.NullMarked;
