package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.protocol.messages.Throttle;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of the scheduler's hooks.
 *
 * @param threshold the shortest stall to record; null if only the threads' totals are wanted
 * @param throttle how many of them to record
 * @param recordsIdle whether waits for work are stalls too
 * @param timesMethods whether {@code method=} needs the totals, even while no recording wants stalls
 * @param requested whether an option names the feature
 */
public record StallSettings(
        @Nullable Duration threshold,
        Throttle throttle,
        boolean recordsIdle,
        boolean timesMethods,
        boolean requested) {}
