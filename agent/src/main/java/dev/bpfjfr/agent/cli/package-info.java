/** The command line. */
@NullMarked
package dev.bpfjfr.agent.cli;

import org.jspecify.annotations.NullMarked;
