/** Where the JVM's side gets the states of its threads from. */
@NullMarked
package dev.bpfjfr.agent.jvm.threads;

import org.jspecify.annotations.NullMarked;
