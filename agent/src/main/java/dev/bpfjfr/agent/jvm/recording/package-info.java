/** Starts the agent's own recording, and keeps the collector in step with JFR's chunks and settings. */
@NullMarked
package dev.bpfjfr.agent.jvm.recording;

import org.jspecify.annotations.NullMarked;
