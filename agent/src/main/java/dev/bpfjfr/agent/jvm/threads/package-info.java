/** Where the JVM's side gets the states of its threads from, and how it times spans of their work. */
@NullMarked
package dev.bpfjfr.agent.jvm.threads;

import org.jspecify.annotations.NullMarked;
