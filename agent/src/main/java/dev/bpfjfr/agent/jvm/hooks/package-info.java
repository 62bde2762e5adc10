/** Makes methods of the JDK and of libraries call the agent. */
@NullMarked
package dev.bpfjfr.agent.jvm.hooks;

import org.jspecify.annotations.NullMarked;
