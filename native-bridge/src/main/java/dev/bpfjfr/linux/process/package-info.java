/** This process, other processes, and Unix sockets between them. */
@NullMarked
package dev.bpfjfr.linux.process;

import org.jspecify.annotations.NullMarked;
