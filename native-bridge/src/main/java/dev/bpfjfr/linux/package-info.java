/** What the other packages of this module share: errors, resource ownership, and readers of /proc and /sys. */
@NullMarked
package dev.bpfjfr.linux;

import org.jspecify.annotations.NullMarked;
