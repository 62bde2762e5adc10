/** Puts the agent's events into the form that JMC's views expect, as they are parsed. */
@NullMarked
package dev.bpfjfr.jmc.parser;

import org.jspecify.annotations.NullMarked;
