/** One class for each server, framework and executor that is hooked. Each says where, and calls {@code jvm.requests}. */
@NullMarked
package dev.bpfjfr.agent.jvm.libraries;

import org.jspecify.annotations.NullMarked;
