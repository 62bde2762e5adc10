/** The traced JVM's side: turns what a collector sends into JFR events. It needs no privilege. */
@NullMarked
package dev.bpfjfr.agent.jvm;

import org.jspecify.annotations.NullMarked;
