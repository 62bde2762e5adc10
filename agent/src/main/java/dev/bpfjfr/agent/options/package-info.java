/** The agent's options: their syntax, and what they ask for. */
@NullMarked
package dev.bpfjfr.agent.options;

import org.jspecify.annotations.NullMarked;
