/** The agent's messages to the user. */
@NullMarked
package dev.bpfjfr.agent.console;

import org.jspecify.annotations.NullMarked;
